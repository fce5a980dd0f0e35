// Runs a disassembler on part of an ELF file. No shell is involved.
#pragma once

#include "base/input.h"
#include "object/elf_file.h"

// PROGRAM may be NULL, for the one that fits ELF's architecture. RET reads what it printed.
struct pm_error *objdump_run(const char *program, const struct elf_file *elf, uint64_t start,
			     uint64_t end, const struct notes *notes, struct input **ret);
