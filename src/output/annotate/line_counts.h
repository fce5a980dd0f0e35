// Weight by source line. The job must have had names.need_lines set.
#pragma once

#include "model/summary.h"

struct line_count {
	const char *file; // as recorded, and the profile's own; NULL for code without a line
	uint32_t line;
	uint64_t weight, samples;
};

typedef VEC(struct line_count) line_count_vec;

// What was spent in the functions called NAME themselves, their inlined copies included. Code that
// was inlined into them counts for the line that calls it. RET comes out merged.
struct pm_error *line_counts_of_function(const struct summary *summary, const char *name,
					 line_count_vec *ret);

// FRAME's line, with no weight yet.
struct line_count line_count_at(const struct profile *profile, const struct frame *frame);

// By file name, then by line. Code without a line comes last.
int line_counts_compare(const void *left, const void *right);

// Sorts COUNTS so, and leaves one row for each line.
void line_counts_merge(line_count_vec *counts);
