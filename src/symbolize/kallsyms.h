// Which kallsyms may name a recorded kernel or one of its loadable modules.
//
// The kernel's own symbols hold for any boot of the same build, moved by the KASLR slide. Those of
// a loadable module hold only while it stays loaded.
#pragma once

#include "symbolize/listing_files.h"
#include "symbolize/symbolizer.h"

struct kallsyms_choice {
	const struct module *kernel;
	struct listing_file *candidates[2]; // in order of preference; the rest are NULL
	bool is_named_by_user;
	bool is_from_other_kernel; // the running kernel is not the recorded one
};

// Reads no kallsyms but the user's, so that the others can be read alongside other work.
struct pm_error *kallsyms_choose(struct workspace *workspace, struct listing_files *listings,
				 uint32_t module, struct kallsyms_choice *ret);

struct kallsyms_result {
	enum names_outcome outcome;
	struct symbol_table *symbols; // NULL unless the outcome is NAMES_READ
	uint64_t slide;		      // from the table's addresses to the recorded ones
};

// Reads the candidates until one fits. Warns if the kernel itself met only another's symbols.
struct pm_error *kallsyms_resolve(struct workspace *workspace, const struct kallsyms_choice *choice,
				  uint32_t module, struct kallsyms_result *ret);
