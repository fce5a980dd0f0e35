// The output of three older tools, from the readers that the rest of profmill uses. Each tool has
// its own rule for which symbol names an address. docs/ has a page for each.
#pragma once

#include "base/notes.h"
#include "base/writer.h"

struct redox_job {
	const char *samples, *symbols, *letters;
	double ghz;
	const char *user_list; // may be NULL
};

struct pm_error *compat_redox(const struct redox_job *job, const struct notes *notes,
			      struct writer *out);

struct harvey_job {
	const char *kernel, *trace;
	struct writer *headers; // for -d; may be NULL
};

// Writes the records before any damage, and then gives an error.
struct pm_error *compat_harvey(const struct harvey_job *job, const struct notes *notes,
			       struct writer *out);

struct nacl_job {
	const char *report, *listing;
	const char *loader_log; // gives the base, unless it is NULL
	uint64_t base;
	bool filters;
};

// The annotated LISTING is complete before the first byte of TABLE is written.
struct pm_error *compat_nacl(const struct nacl_job *job, const struct notes *notes,
			     struct writer *table, struct writer *listing);
