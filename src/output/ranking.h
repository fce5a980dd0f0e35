// A summary's weight by function, module, line, thread or CPU: the rows of `top`.
#pragma once

#include "model/summary.h"

enum rank_key {
	RANK_BY_FUNCTION,
	RANK_BY_MODULE,
	RANK_BY_LINE,
	RANK_BY_THREAD,
	RANK_BY_CPU,
};

struct rank_row {
	const char *name;
	const struct module *module; // NULL for a thread or CPU
	uint32_t function;	     // NO_ID unless the row is a function or one of its lines
	// A sample counts once in a row's total, however often its stack passes through the row.
	uint64_t self, total;
	uint64_t self_samples, total_samples;
};

struct ranking {
	VEC(struct rank_row) rows; // by self, then total, then name
	struct arena names;
};

// SUMMARY must outlive the ranking.
struct pm_error *ranking_build(struct ranking *ranking, const struct summary *summary,
			       enum rank_key key);

// A row for each direct caller of the functions called NAME, by total. Self is the weight spent in
// NAME itself when called from there, and total includes what NAME calls.
struct pm_error *ranking_build_callers(struct ranking *ranking, const struct summary *summary,
				       const char *name);

// An error, with a suggestion, unless some function or symbol is called NAME.
struct pm_error *ranking_check_name(const struct summary *summary, const char *name);

void ranking_deinit(struct ranking *ranking);
