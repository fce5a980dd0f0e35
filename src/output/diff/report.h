// The verdicts as a table, as graphs, and line by line.
#pragma once

#include "output/amount.h"
#include "output/annotate/line_counts.h"
#include "output/diff/verdicts.h"

enum report_style {
	REPORT_TEXT,
	REPORT_MARKDOWN,
	REPORT_JSON,
};

struct report_options {
	enum report_style style;
	uint64_t most_rows; // 0 for all
	bool colour;
	const char *title;    // may be NULL
	const char *function; // whose lines to show, or NULL
	string_vec source_maps;
};

// One sentence on the change overall.
void diff_write_headline(const struct verdicts *verdicts, struct writer *out);

// A cost for each run, which need not be whole; with its sign if IS_CHANGE.
struct amount diff_amount(const struct verdicts *verdicts, double value, bool is_change);

struct pm_error *diff_write_table(const struct verdicts *verdicts,
				  const struct report_options *options, struct writer *out);
struct pm_error *diff_write_page(const struct verdicts *verdicts,
				 const struct report_options *options, struct writer *out);
struct pm_error *diff_write_svg(const struct verdicts *verdicts,
				const struct report_options *options, struct writer *out);
struct pm_error *diff_write_folded(const struct verdicts *verdicts,
				   const struct report_options *options, struct writer *out);

// One function's cost by source line. Lines match by their number and their file's base name.
struct line_comparison {
	VEC(struct compared_line {
		struct line_count place; // with the base name, and the weight in one run
		const char *path;
		uint32_t run;
	}) lines;
};

// Call this after each comparison_add.
struct pm_error *line_comparison_add(struct line_comparison *lines, struct comparison *comparison,
				     const struct summary *summary, const char *function);
struct pm_error *diff_write_lines(const struct verdicts *verdicts, struct line_comparison *lines,
				  const struct report_options *options, struct writer *out);
