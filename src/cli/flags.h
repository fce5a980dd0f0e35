// Parses flags by a table, which also gives the help. A flag is never abbreviated, so that adding
// one cannot break a script.
#pragma once

#include "base/error.h"
#include "base/vec.h"

// Exactly one of the targets is set. A table ends with a row that has no help.
struct flag {
	const char *name;  // without the dashes; may be NULL if there is a letter
	char letter;	   // or 0
	const char *value; // what the help calls its value; NULL for a switch
	const char *help;
	bool *on;
	const char **string;
	string_vec *strings; // for a flag that may be repeated
	uint64_t *number;
	u64_vec *numbers; // repeated, or with commas
	double *real;	  // finite and not negative
};

// TABLES ends with NULL; where two have the same flag, the first wins. Words that are not flags go
// to OPERANDS.
struct pm_error *flags_parse(const struct flag *const *tables, int argc, char **argv,
			     string_vec *operands);

void flags_print(const char *heading, const struct flag *table);

// For suggestions: remembers the known word that is closest to a mistyped one.
struct suggestion {
	const char *typed;
	const char *best; // NULL if none is close
	size_t distance;
};

void suggestion_consider(struct suggestion *suggestion, const char *known);
