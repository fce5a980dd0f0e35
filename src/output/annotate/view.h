// An annotated function as a list of rows, with source interleaved and cold stretches marked.
// The terminal and the page show the same rows.
#pragma once

#include "base/writer.h"
#include "output/annotate/annotation.h"

enum view_row_kind {
	VIEW_HOT_LINE, // in the summary at the top
	VIEW_SOURCE,   // introduces the instructions after it
	VIEW_INSTRUCTION,
};

enum heat {
	HEAT_NONE,
	HEAT_SAMPLED,
	HEAT_WARM,
	HEAT_HOT,
};

struct view_row {
	enum view_row_kind kind;
	bool is_cold; // far from any sample
	enum heat heat;
	uint64_t samples;
	double share;	   // of the function, in percent
	const char *place; // an address, or FILE:LINE
	struct text text;
	const char *inlined; // the function that a source line belongs to, if it is another
};

typedef VEC(struct view_row) view_row_vec;

// The rows last as long as ANNOTATION.
struct pm_error *view_build(struct annotation *annotation,
			    const struct annotated_function *function, view_row_vec *ret);

// The rows from FIRST on that are all cold, or all not; and how many instructions are among them.
size_t view_stretch(const view_row_vec *rows, size_t first, size_t *instructions);

// Why FUNCTION has no instructions, or NULL.
const char *view_excuse(const struct annotation *annotation,
			const struct annotated_function *function);
