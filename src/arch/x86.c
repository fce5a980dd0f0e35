// x86-64 and i386.
#include "arch/arch.h"

#include <elf.h>

enum {
	NONE = NO_REGISTER
};

// The length of `call r/m` from its ModRM byte on.
static size_t operand_size(uint8_t modrm, uint8_t sib)
{
	unsigned mode = modrm >> 6, base = modrm & 7;
	if (mode == 3)
		return 1;
	size_t size = base == 4 ? 2 : 1;
	if (mode == 0)
		return (base == 4 ? sib & 7 : base) == 5 ? size + 4 : size;
	return size + (mode == 1 ? 1 : 4);
}

static bool ends_in_call(struct bytes code, int32_t *distance)
{
	const uint8_t *end = code.data + code.size;
	if (code.size >= 5 && end[-5] == 0xe8) {
		*distance = (int32_t)load_u32(end - 4, HOST_IS_BIG_ENDIAN);
		return true;
	}
	for (size_t size = 2; size <= MIN(code.size, 7); size++) {
		const uint8_t *call = end - size;
		if (call[0] == 0xff && (call[1] & 0x38) == 0x10 &&
		    1 + operand_size(call[1], size > 2 ? call[2] : 0) == size)
			return true;
	}
	return false;
}

static const struct frame_record record_32[] = {{5, 0, 4, 8}};
static const uint8_t perf_32[] = {0, 3, 1, 2, 6, 7, 5, 4, 8};
static const uint8_t core_32[] = {3,	1,    2,    6,	  7, 5,	   0,	 NONE,
				  NONE, NONE, NONE, NONE, 8, NONE, NONE, 4};
static const uint8_t gdb_32[] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
static const struct register_name names_32[] = {
	{"eax", 0}, {"ecx", 1}, {"edx", 2}, {"ebx", 3}, {"esp", 4},
	{"ebp", 5}, {"esi", 6}, {"edi", 7}, {"eip", 8}, {NULL},
};

const struct arch arch_i386 = {
	.name = "i386",
	.word_size = 4,
	.machine = EM_386,
	.general_count = 9,
	.sp = 4,
	.pc = 8,
	.link = NO_REGISTER,
	.callee_saved = 0xe8,
	.code_mask = UINT32_MAX,
	.records = record_32,
	.record_count = 1,
	.ends_in_call = ends_in_call,
	.perf_order = REGISTER_ORDER(perf_32),
	.core_order = REGISTER_ORDER(core_32),
	.gdb_order = REGISTER_ORDER(gdb_32),
	.register_names = names_32,
};

static const struct frame_record record_64[] = {{6, 0, 8, 16}};
static const uint8_t sigreturn_64[] = {0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};
static const uint8_t context_64[] = {8, 9, 10, 11, 12, 13, 14, 15, 5, 4, 6, 3, 1, 0, 2, 7, 16};
static const uint8_t perf_64[] = {0,	3,    2,    1,	  4, 5, 6,  7,	16, NONE, NONE, NONE,
				  NONE, NONE, NONE, NONE, 8, 9, 10, 11, 12, 13,	  14,	15};
static const uint8_t core_64[] = {15, 14, 13, 12, 6, 3,	   11, 10,   9,	   8,
				  0,  2,  1,  4,  5, NONE, 16, NONE, NONE, 7};
static const uint8_t gdb_64[] = {0, 3, 2, 1, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
static const struct register_name names_64[] = {
	{"rax", 0}, {"rdx", 1}, {"rcx", 2}, {"rbx", 3},	 {"rsi", 4},
	{"rdi", 5}, {"rbp", 6}, {"rsp", 7}, {"rip", 16}, {NULL},
};

const struct arch arch_x86_64 = {
	.name = "x86_64",
	.word_size = 8,
	.compat = &arch_i386,
	.machine = EM_X86_64,
	.general_count = 17,
	.sp = 7,
	.pc = 16,
	.link = NO_REGISTER,
	.callee_saved = 0xf048,
	.code_mask = UINT64_MAX,
	.records = record_64,
	.record_count = 1,
	.signal_return = {{sigreturn_64, sizeof(sigreturn_64)}, 40, REGISTER_ORDER(context_64)},
	.ends_in_call = ends_in_call,
	.perf_order = REGISTER_ORDER(perf_64),
	.core_order = REGISTER_ORDER(core_64),
	.gdb_order = REGISTER_ORDER(gdb_64),
	.register_prefix = 'r',
	.register_names = names_64,
};
