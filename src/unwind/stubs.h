// Short, well-known pieces of code that often come without unwind data.
#pragma once

#include "object/elf_file.h"
#include "unwind/rule.h"

// Each gives false if ADDRESS lies in no such code.
bool draft_signal_return(const struct arch *arch, const struct elf_file *elf, uint64_t address,
			 struct draft *ret);
bool draft_plt_stub(const struct arch *arch, const struct elf_file *elf, uint64_t address,
		    struct draft *ret);

// Whether an x86 function that begins with CODE has its frame record in place at OFFSET.
bool x86_has_record(struct bytes code, size_t offset);
