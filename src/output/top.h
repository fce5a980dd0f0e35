// The tables of `top`.
#pragma once

#include "base/writer.h"
#include "output/ranking.h"

struct top_options {
	enum rank_key key;
	const char *callers_of; // a function's name, or NULL
	bool as_tree;
	uint64_t most_rows; // 0 for all
	bool json, colour;
	size_t columns; // of the terminal, to which long names are cut; or 0
};

struct pm_error *top_write(const struct summary *summary, const struct top_options *options,
			   struct writer *out);
