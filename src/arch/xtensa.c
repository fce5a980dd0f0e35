// Xtensa, with the windowed calling convention.
#include "arch/arch.h"

#include <elf.h>

enum {
	PC = 32,
	NONE = NO_REGISTER,
};

// The register file follows the first in a GDB server's order, and starts at word 64 of a core's.
static const uint8_t gdb_order[] = {PC};
static const uint8_t core_order[] = {
	PC, XTENSA_PS, NONE, NONE, NONE, NONE, XTENSA_WINDOWSTART, XTENSA_WINDOWBASE,
};
static const struct register_name names[] = {
	{"pc", PC},
	{"sp", 1},
	{"ps", XTENSA_PS},
	{"windowbase", XTENSA_WINDOWBASE},
	{"windowstart", XTENSA_WINDOWSTART},
	{NULL},
};

const struct arch arch_xtensa = {
	.name = "xtensa",
	.word_size = 4,
	.machine = EM_XTENSA,
	.general_count = 16,
	.sp = 1,
	.pc = PC,
	.link = 0,
	.code_mask = UINT32_MAX,
	.has_register_windows = true,
	.core_order = REGISTER_ORDER(core_order),
	.gdb_order = REGISTER_ORDER(gdb_order),
	.register_prefix = 'a',
	.register_names = names,
};
