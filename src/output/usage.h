// Which rows of the profile a summary refers to, so that an export leaves out what was filtered.
#pragma once

#include "model/summary.h"
#include "object/elf_file.h"

struct module_usage {
	bool is_used;
	uint64_t lowest, highest;   // of the addresses that were looked up
	const struct elf_file *elf; // NULL if its binary was not found
	struct build_id build_id;   // as recorded, or else the binary's
};

struct usage {
	byte_vec stacks, locations;
	VEC(struct module_usage) modules;
};

struct pm_error *usage_find(struct usage *usage, const struct summary *summary);
void usage_deinit(struct usage *usage);
