#include "arch/arch.h"

#include <elf.h>

enum {
	FP = 29,
	LR = 30,
	SP = 31,
	PC = 32,
};

static struct instruction decode_flow(uint32_t word)
{
	if ((word & 0x7c000000) == 0x14000000)
		return instruction_of(word >> 31 ? ACTION_CALL : ACTION_JUMP,
				      sign_extend(word, 26) * 4);
	if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) // b.cond, cbz
		return instruction_branch(sign_extend(word >> 5, 19) * 4);
	if ((word & 0x7e000000) == 0x36000000) // tbz
		return instruction_branch(sign_extend(word >> 5, 14) * 4);
	if ((word & 0xffe00000) == 0xd4200000) // brk
		return instruction_of(ACTION_STOP, 0);
	if ((word & 0xfe000000) != 0xd6000000)
		return instruction_of(ACTION_OTHER, 0);
	switch (bit_field(word, 21, 3)) {
	case 0:
		return instruction_of(ACTION_JUMP_INDIRECT, 0);
	case 1:
		return instruction_of(ACTION_CALL, 0);
	case 2: // retaa and retab name register 31
		return instruction_of(bit_field(word, 5, 5) >= LR ? ACTION_RETURN : ACTION_STOP, 0);
	default:
		return instruction_of(ACTION_STOP, 0);
	}
}

// As data, register 31 is zero and not the stack pointer.
static uint8_t data_register(uint32_t word, unsigned low)
{
	return bit_field(word, low, 5) == SP ? NO_REGISTER : bit_field(word, low, 5);
}

static struct instruction decode_pair(uint32_t word)
{
	unsigned kind = word >> 30, mode = bit_field(word, 23, 2);
	bool is_vector = bit_field(word, 26, 1);
	int32_t offset = sign_extend(word >> 15, 7) * (4 << (is_vector ? kind : kind / 2));
	struct instruction pair =
		instruction_transfer(bit_field(word, 22, 1), 0, bit_field(word, 5, 5),
				     mode == 1 ? 0 : offset, mode & 1 ? offset : 0);
	if (!is_vector && kind == 2) {
		pair.list[pair.count++] = data_register(word, 0);
		pair.list[pair.count++] = data_register(word, 10);
	}
	return pair;
}

static struct instruction decode_single(uint32_t word, int32_t offset, int32_t writeback)
{
	struct instruction single = instruction_transfer(bit_field(word, 22, 1), 0,
							 bit_field(word, 5, 5), offset, writeback);
	if ((word & 0xc4800000) == 0xc0000000) // a whole general register
		single.list[single.count++] = data_register(word, 0);
	return single;
}

static struct instruction decode_word(uint32_t word)
{
	unsigned target = word & 31;
	if ((word & 0x1c000000) == 0x14000000)
		return decode_flow(word);
	if ((word & 0xbf800000) == 0x91000000) { // add or sub, immediate
		int32_t amount = bit_field(word, 10, 12) << (12 * bit_field(word, 22, 1));
		return instruction_add(target, bit_field(word, 5, 5),
				       bit_field(word, 30, 1) ? -amount : amount);
	}
	if ((word & 0x3a000000) == 0x28000000)
		return decode_pair(word);
	if ((word & 0x3b200400) == 0x38000400) { // indexed before or after
		int32_t amount = sign_extend(word >> 12, 9);
		return decode_single(word, bit_field(word, 11, 1) ? amount : 0, amount);
	}
	if ((word & 0x3b000000) == 0x39000000)
		return decode_single(word, bit_field(word, 10, 12) * 8, 0);
	bool may_write_sp = (word & 0xbfe00000) == 0x8b200000 || // add or sub, extended register
			    (word & 0xff800000) == 0x92000000 || // and, immediate
			    (word & 0xffa0f800) == 0x04205000;	 // addvl, addpl
	bool is_move = (word & 0xffe0ffe0) == 0xaa0003e0 && target != SP;
	return may_write_sp || is_move ? instruction_clobber(target)
				       : instruction_of(ACTION_OTHER, 0);
}

static struct instruction decode(struct bytes code)
{
	if (code.size < 4)
		return (struct instruction){0};
	return instruction_sized(decode_word(load_u32(code.data, HOST_IS_BIG_ENDIAN)), 4);
}

static bool ends_in_call(struct bytes code, int32_t *distance)
{
	return ends_in_call_of_size(decode, code, 4, distance);
}

static const struct frame_record records[] = {{FP, 0, 8, 16}};
static const uint8_t sigreturn[] = {0x68, 0x11, 0x80, 0xd2, 0x01, 0x00, 0x00, 0xd4};
static const uint8_t order[] = {0,  1,	2,  3,	4,  5,	6,  7,	8,  9,	10, 11, 12, 13, 14, 15, 16,
				17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, FP, LR, SP, PC};
static const struct register_name names[] = {
	{"fp", FP}, {"lr", LR}, {"sp", SP}, {"pc", PC}, {NULL},
};

const struct arch arch_aarch64 = {
	.name = "aarch64",
	.word_size = 8,
	.compat = &arch_arm,
	.machine = EM_AARCH64,
	.general_count = 33,
	.sp = SP,
	.pc = PC,
	.link = LR,
	.callee_saved = 0x3ff80000,
	.code_mask = (1ull << 48) - 1,
	.signs_pointers = true,
	.records = records,
	.record_count = ARRAY_SIZE(records),
	.record_floats = true,
	.signal_return = {{sigreturn, sizeof(sigreturn)}, 312, REGISTER_ORDER(order)},
	.decode = decode,
	.ends_in_call = ends_in_call,
	.perf_order = REGISTER_ORDER(order),
	.core_order = REGISTER_ORDER(order),
	.gdb_order = REGISTER_ORDER(order),
	.register_prefix = 'x',
	.register_names = names,
};
