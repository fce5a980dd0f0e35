// RISC-V, 32-bit and 64-bit.
#include "arch/arch.h"

#include <elf.h>

enum {
	RA = 1,
	SP = 2,
	T0 = 5,
	FP = 8,
	PC = 32,
};

static const struct instruction other = {.action = ACTION_OTHER};

// Bit N of an immediate comes from the instruction's bit FROM[N]; 0 stands for a zero bit.
static uint32_t gather(uint32_t word, const uint8_t *from, size_t count)
{
	uint32_t value = 0;
	for (size_t i = 0; i < count; i++)
		value |= (from[i] ? bit_field(word, from[i], 1) : 0) << i;
	return value;
}

#define GATHER(word, ...) \
	gather(word, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

// A call that links through t0 goes to shared code that builds the frame (-msave-restore).
static struct instruction jump_and_link(unsigned link, enum action unlinked, int32_t offset)
{
	if (link == T0)
		return instruction_clobber(SP);
	return instruction_of(link ? ACTION_CALL : unlinked, offset);
}

static struct instruction jump_to_register(unsigned link, unsigned source)
{
	return jump_and_link(link, source == RA ? ACTION_RETURN : ACTION_JUMP_INDIRECT, 0);
}

static struct instruction transfer(bool is_load, unsigned data, unsigned base, int32_t offset)
{
	return instruction_transfer(is_load, 1u << data, base, offset, 0);
}

static struct instruction decode_full(uint32_t word, bool is_64bit)
{
	unsigned target = bit_field(word, 7, 5), base = bit_field(word, 15, 5);
	unsigned function = bit_field(word, 12, 3);
	bool is_whole = function == (is_64bit ? 3 : 2);
	int32_t immediate = sign_extend(word >> 20, 12);
	switch (word & 0x7f) {
	case 0x03:
		return is_whole ? transfer(true, target, base, immediate)
				: instruction_clobber(target);
	case 0x23:
		return is_whole ? transfer(false, bit_field(word, 20, 5), base,
					   (immediate & ~31) | (int32_t)target)
				: other;
	case 0x13:
		return function ? instruction_clobber(target)
				: instruction_add(target, base, immediate);
	case 0x17: // auipc
	case 0x33:
	case 0x37: // lui
		return instruction_clobber(target);
	case 0x63:
		return instruction_branch(sign_extend(
			GATHER(word, 0, 8, 9, 10, 11, 25, 26, 27, 28, 29, 30, 7, 31), 13));
	case 0x67:
		return jump_to_register(target, base);
	case 0x6f:
		return jump_and_link(target, ACTION_JUMP,
				     sign_extend((word >> 31) << 20 | (word & 0xff000) |
							 bit_field(word, 20, 1) << 11 |
							 bit_field(word, 21, 10) << 1,
						 21));
	case 0x73:
		if ((word & 0xcfffffff) == 0x00200073) // mret, sret
			return instruction_of(ACTION_STOP, 0);
		return instruction_clobber(target);
	default:
		return other;
	}
}

static struct instruction decode_register_pair(uint32_t half)
{
	unsigned target = bit_field(half, 7, 5), source = bit_field(half, 2, 5);
	bool links_or_adds = bit_field(half, 12, 1);
	if (source)
		return links_or_adds ? instruction_clobber(target)
				     : instruction_add(target, source, 0);
	return target ? jump_to_register(links_or_adds ? RA : 0, target) : other;
}

static struct instruction decode_compressed(uint32_t half, bool is_64bit)
{
	unsigned target = bit_field(half, 7, 5), source = bit_field(half, 2, 5);
	int32_t small = sign_extend(GATHER(half, 2, 3, 4, 5, 6, 12), 6);
	int32_t far = sign_extend(GATHER(half, 0, 3, 4, 5, 11, 2, 7, 6, 9, 10, 8, 12), 12);
	switch ((half & 3) << 4 | half >> 13) { // the quadrant, then the function
	case 0x00:
		return half ? instruction_add(8 + (source & 7), SP,
					      GATHER(half, 0, 0, 6, 5, 11, 12, 7, 8, 9, 10))
			    : instruction_of(ACTION_STOP, 0);
	case 0x10:
		return instruction_add(target, target, small);
	case 0x11:
		return is_64bit ? instruction_clobber(target) : instruction_of(ACTION_CALL, far);
	case 0x12:
		return instruction_clobber(target);
	case 0x13:
		if (target != SP)
			return instruction_clobber(target);
		return instruction_add(SP, SP,
				       sign_extend(GATHER(half, 6, 2, 5, 3, 4, 12), 6) * 16);
	case 0x15:
		return instruction_of(ACTION_JUMP, far);
	case 0x16:
	case 0x17:
		return instruction_branch(
			sign_extend(GATHER(half, 0, 3, 4, 10, 11, 2, 5, 6, 12), 9));
	case 0x22:
		return is_64bit ? instruction_clobber(target)
				: transfer(true, target, SP, GATHER(half, 4, 5, 6, 12, 2, 3) * 4);
	case 0x23:
		return is_64bit ? transfer(true, target, SP, GATHER(half, 5, 6, 12, 2, 3, 4) * 8)
				: other;
	case 0x24:
		return decode_register_pair(half);
	case 0x26:
		return is_64bit
			       ? other
			       : transfer(false, source, SP, GATHER(half, 9, 10, 11, 12, 7, 8) * 4);
	case 0x27:
		return is_64bit ? transfer(false, source, SP, GATHER(half, 10, 11, 12, 7, 8, 9) * 8)
				: other;
	default:
		return other;
	}
}

static struct instruction decode(struct bytes code, bool is_64bit)
{
	struct cursor c = cursor_over(code, HOST_IS_BIG_ENDIAN);
	uint32_t low = cursor_u16(&c);
	struct instruction instruction;
	if ((low & 3) == 3)
		instruction = decode_full((uint32_t)cursor_u16(&c) << 16 | low, is_64bit);
	else
		instruction = decode_compressed(low, is_64bit);
	return instruction_sized(instruction, c.overrun ? 0 : code.size - cursor_left(&c));
}

static struct instruction decode_32(struct bytes code)
{
	return decode(code, false);
}

static struct instruction decode_64(struct bytes code)
{
	return decode(code, true);
}

static bool ends_in_call_32(struct bytes code, int32_t *distance)
{
	return ends_in_call_of_size(decode_32, code, 4, distance) ||
	       ends_in_call_of_size(decode_32, code, 2, distance);
}

static bool ends_in_call_64(struct bytes code, int32_t *distance)
{
	return ends_in_call_of_size(decode_64, code, 4, distance) ||
	       ends_in_call_of_size(decode_64, code, 2, distance);
}

// gcc's leaf functions keep only the caller's pointer, where others have the return address.
static const struct frame_record records_32[] = {{FP, -8, -4, 0}, {FP, -4, 0, 0, .is_leaf = true}};
static const struct frame_record records_64[] = {{FP, -16, -8, 0}, {FP, -8, 0, 0, .is_leaf = true}};
static const uint8_t sigreturn[] = {0x93, 0x08, 0xb0, 0x08, 0x73, 0x00, 0x00, 0x00};
static const struct trap_return trap_returns[] = {
	{{0x73, 0x00, 0x20, 0x30}, RISCV_MEPC},
	{{0x73, 0x00, 0x20, 0x10}, RISCV_SEPC},
};
static const uint8_t linux_order[] = {PC, 1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
				      11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
				      22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
static const uint8_t gdb_order[] = {0,	1,  2,	3,  4,	5,  6,	7,  8,	9,  10,
				    11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
				    22, 23, 24, 25, 26, 27, 28, 29, 30, 31, PC};
static const struct register_name names[] = {
	{"ra", RA},  {"sp", SP}, {"t0", T0},	       {"fp", FP},	     {"s0", FP},
	{"s1", 9},   {"s2", 18}, {"s3", 19},	       {"s4", 20},	     {"s5", 21},
	{"s6", 22},  {"s7", 23}, {"s8", 24},	       {"s9", 25},	     {"s10", 26},
	{"s11", 27}, {"pc", PC}, {"mepc", RISCV_MEPC}, {"sepc", RISCV_SEPC}, {NULL},
};

#define EVERY_RISCV \
	.machine = EM_RISCV, .general_count = 32, .sp = SP, .pc = PC, .link = RA, \
	.callee_saved = 0x0ffc0300, .record_count = 2, .trap_returns = trap_returns, \
	.trap_return_count = ARRAY_SIZE(trap_returns), .perf_order = REGISTER_ORDER(linux_order), \
	.core_order = REGISTER_ORDER(linux_order), .gdb_order = REGISTER_ORDER(gdb_order), \
	.register_prefix = 'x', .register_names = names

const struct arch arch_riscv32 = {
	EVERY_RISCV,
	.name = "riscv32",
	.word_size = 4,
	.code_mask = UINT32_MAX,
	.records = records_32,
	.signal_return = {{sigreturn, sizeof(sigreturn)}, 288, REGISTER_ORDER(linux_order)},
	.decode = decode_32,
	.ends_in_call = ends_in_call_32,
};

const struct arch arch_riscv64 = {
	EVERY_RISCV,
	.name = "riscv64",
	.word_size = 8,
	.compat = &arch_riscv32,
	.code_mask = UINT64_MAX,
	.records = records_64,
	.signal_return = {{sigreturn, sizeof(sigreturn)}, 304, REGISTER_ORDER(linux_order)},
	.decode = decode_64,
	.ends_in_call = ends_in_call_64,
};
