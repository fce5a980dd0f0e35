// What the unwinder needs to know about a CPU, as one table for each.
#pragma once

#include "base/cursor.h"

enum {
	REGISTER_COUNT = 40
};

// General registers by DWARF number, as far as they fit.
struct registers {
	uint64_t pc;
	uint64_t known; // a bit for each value
	uint64_t value[REGISTER_COUNT];
};

struct arch {
	const char *name; // as `uname -m` spells it
	uint8_t word_size;
	const struct arch *compat; // that of 32-bit tasks under this kernel, or NULL
};

// NULL for a CPU that cannot be unwound.
const struct arch *arch_by_name(const char *uname_machine);
const struct arch *arch_by_elf(uint16_t machine, bool is_64bit);

// VALUES holds a 64-bit word for each bit of perf's register MASK. Gives false if the pc or the
// stack pointer is not among them.
bool registers_from_perf(const struct arch *arch, uint64_t mask, const uint8_t *values, bool swap,
			 struct registers *ret);

// ADDRESS, from a call chain, without Thumb or signature bits.
uint64_t arch_code_address(const struct arch *arch, uint64_t address);
