// 32-bit ARM's exception tables, .ARM.exidx and .ARM.extab. They describe the bodies of functions
// only, so they are wrong in prologues and epilogues.
#pragma once

#include "object/elf_file.h"
#include "unwind/rule.h"

struct exidx {
	struct bytes table;
	uint64_t address;
	const struct elf_file *elf; // for the entries that are not inline
};

struct exidx exidx_of(const struct elf_file *elf);

// Gives false if there is no entry for ADDRESS, or it says that the function cannot be unwound.
bool exidx_draft(const struct exidx *exidx, uint64_t address, struct draft *ret);
