// ARM's two 32-bit instruction sets, A32 and Thumb.
#include "arch/instruction.h"

enum {
	SP = 13,
	LR = 14,
	PC = 15,
};

static const struct instruction other = {.action = ACTION_OTHER};

static uint32_t rotate_right(uint32_t value, unsigned count)
{
	return value >> count | value << (-count & 31);
}

static int32_t signed_by(bool is_up, uint32_t amount)
{
	return (int32_t)(is_up ? amount : -amount);
}

static struct instruction write_to(unsigned target)
{
	return target == PC ? instruction_of(ACTION_JUMP_INDIRECT, 0) : instruction_clobber(target);
}

static struct instruction move(unsigned target, unsigned source)
{
	if (target == PC)
		return instruction_of(source == LR ? ACTION_RETURN : ACTION_JUMP_INDIRECT, 0);
	return instruction_add(target, source, 0);
}

// The next three have the same fields in A32 and in Thumb's two halfwords.

static struct instruction load_store_multiple(uint32_t word)
{
	bool is_before = bit_field(word, 24, 1), is_up = bit_field(word, 23, 1);
	int32_t size = 4 * __builtin_popcount(word & 0xffff);
	int32_t offset = (is_up ? 0 : -size) + (is_before == is_up ? 4 : 0);
	return instruction_transfer(bit_field(word, 20, 1), word & 0xffff, bit_field(word, 16, 4),
				    offset, bit_field(word, 21, 1) ? signed_by(is_up, size) : 0);
}

static bool is_vector_push_or_pop(uint32_t word)
{
	return (word & 0x0e2f0e00) == 0x0c2d0a00;
}

static struct instruction vector_push_or_pop(uint32_t word)
{
	return instruction_add(SP, SP, signed_by(bit_field(word, 23, 1), (word & 0xff) * 4));
}

static struct instruction indexed(bool is_load, unsigned first, unsigned base, int32_t amount,
				  bool is_before, bool writes_back)
{
	return instruction_transfer(is_load, 1u << first, base, is_before ? amount : 0,
				    writes_back ? amount : 0);
}

static struct instruction a32_indexed(uint32_t word, bool is_load, uint32_t amount)
{
	bool is_before = bit_field(word, 24, 1);
	return indexed(is_load, bit_field(word, 12, 4), bit_field(word, 16, 4),
		       signed_by(bit_field(word, 23, 1), amount), is_before,
		       !is_before || bit_field(word, 21, 1));
}

static struct instruction a32_data(uint32_t word)
{
	unsigned operation = bit_field(word, 21, 4), target = bit_field(word, 12, 4);
	bool is_immediate = bit_field(word, 25, 1);
	if ((word & 0x0e4000d0) == 0x004000d0 && !bit_field(word, 20, 1) && target < LR) {
		struct instruction pair = a32_indexed(word, !bit_field(word, 5, 1),
						      bit_field(word, 8, 4) << 4 | (word & 15));
		pair.list[pair.count++] = target + 1; // ldrd, strd
		return pair;
	}
	if ((!is_immediate && (word & 0x90) == 0x90) || operation / 4 == 2) // multiply, compare
		return other;
	if (is_immediate && (operation == 2 || operation == 4) && target != PC) {
		uint32_t amount = rotate_right(word & 0xff, 2 * bit_field(word, 8, 4));
		return instruction_add(target, bit_field(word, 16, 4),
				       signed_by(operation == 4, amount));
	}
	if (target == PC && bit_field(word, 20, 1)) // subs pc, lr
		return instruction_of(ACTION_STOP, 0);
	return (word & 0x0fff0ff0) == 0x01a00000 ? move(target, word & 15) : write_to(target);
}

static struct instruction a32_word(uint32_t word)
{
	int32_t distance = sign_extend(word, 24) * 4 + 8;
	if (word >> 28 == 15)
		return bit_field(word, 25, 3) == 5 ? instruction_of(ACTION_CALL, distance) : other;
	if ((word & 0x0ffffff0) == 0x012fff10) // bx
		return move(PC, word & 15);
	if ((word & 0x0ffffff0) == 0x012fff30) // blx
		return instruction_of(ACTION_CALL, 0);
	switch (bit_field(word, 25, 3)) {
	case 0:
	case 1:
		return a32_data(word);
	case 2:
		return bit_field(word, 22, 1)
			       ? other
			       : a32_indexed(word, bit_field(word, 20, 1), word & 0xfff);
	case 3:
		if ((word & 0x0ff000f0) == 0x07f000f0) // udf
			return instruction_of(ACTION_STOP, 0);
		return (word & 0x00100010) == 0x00100000 ? write_to(bit_field(word, 12, 4)) : other;
	case 4:
		return bit_field(word, 22, 1) ? instruction_of(ACTION_STOP, 0)
					      : load_store_multiple(word);
	case 5:
		return instruction_of(bit_field(word, 24, 1) ? ACTION_CALL : ACTION_JUMP, distance);
	default:
		return is_vector_push_or_pop(word) ? vector_push_or_pop(word) : other;
	}
}

struct instruction decode_a32(struct bytes code)
{
	if (code.size < 4)
		return (struct instruction){0};
	uint32_t word = load_u32(code.data, HOST_IS_BIG_ENDIAN);
	struct instruction instruction = a32_word(word);
	instruction.is_conditional = word >> 28 < 14;
	return instruction_sized(instruction, 4);
}

static struct instruction thumb_high_registers(uint32_t half)
{
	unsigned target = bit_field(half, 7, 1) << 3 | (half & 7), source = bit_field(half, 3, 4);
	switch (bit_field(half, 8, 2)) {
	case 0:
		return write_to(target);
	case 2:
		return move(target, source);
	case 3:
		return half & 0x80 ? instruction_of(ACTION_CALL, 0) : move(PC, source);
	default:
		return other;
	}
}

static struct instruction thumb_miscellaneous(uint32_t half)
{
	int32_t size = 4 * __builtin_popcount(half & 0x1ff);
	if ((half & 0xff00) == 0xb000)
		return instruction_add(SP, SP, signed_by(!(half & 0x80), (half & 0x7f) * 4));
	if ((half & 0xfe00) == 0xb400)
		return instruction_transfer(false, (half & 0xff) | bit_field(half, 8, 1) << LR, SP,
					    -size, -size);
	if ((half & 0xfe00) == 0xbc00)
		return instruction_transfer(true, (half & 0xff) | bit_field(half, 8, 1) << PC, SP,
					    0, size);
	if ((half & 0xf500) == 0xb100) // cbz, cbnz
		return instruction_branch(4 + bit_field(half, 9, 1) * 64 +
					  bit_field(half, 3, 5) * 2);
	if ((half & 0xff00) == 0xbf00 && (half & 15)) // it
		return (struct instruction){.guards = 4 - __builtin_ctz(half)};
	return other;
}

static struct instruction thumb_narrow(uint32_t half)
{
	if ((half & 0xfc00) == 0x4400)
		return thumb_high_registers(half);
	if ((half & 0xf000) == 0xb000)
		return thumb_miscellaneous(half);
	if ((half & 0xf800) == 0xa800)
		return instruction_add(bit_field(half, 8, 3), SP, (half & 0xff) * 4);
	if ((half & 0xfc00) == 0x1c00)
		return instruction_add(half & 7, bit_field(half, 3, 3),
				       signed_by(!(half & 0x200), bit_field(half, 6, 3)));
	if ((half & 0xf000) == 0x3000)
		return instruction_add(bit_field(half, 8, 3), bit_field(half, 8, 3),
				       signed_by(!(half & 0x800), half & 0xff));
	if ((half & 0xff00) == 0xde00) // udf
		return instruction_of(ACTION_STOP, 0);
	if ((half & 0xf000) == 0xd000 && (half & 0xff00) != 0xdf00)
		return instruction_branch(4 + sign_extend(half, 8) * 2);
	if ((half & 0xf800) == 0xe000)
		return instruction_of(ACTION_JUMP, 4 + sign_extend(half, 11) * 2);
	return other;
}

static struct instruction thumb_branch(uint32_t word)
{
	uint32_t s = bit_field(word, 26, 1), j1 = bit_field(word, 13, 1),
		 j2 = bit_field(word, 11, 1);
	if (word & 0x5000) {
		uint32_t far = s << 23 | (j1 == s) << 22 | (j2 == s) << 21 |
			       bit_field(word, 16, 10) << 11 | (word & 0x7ff);
		return instruction_of(word & 0x4000 ? ACTION_CALL : ACTION_JUMP,
				      4 + sign_extend(far, 24) * 2);
	}
	if ((word & 0xfff0fffe) == 0xf3808808) // msr msp or psp
		return instruction_clobber(SP);
	if (bit_field(word, 23, 3) == 7)
		return other;
	uint32_t near =
		s << 19 | j2 << 18 | j1 << 17 | bit_field(word, 16, 6) << 11 | (word & 0x7ff);
	return instruction_branch(4 + sign_extend(near, 20) * 2);
}

static uint32_t thumb_expand(uint32_t field)
{
	static const uint32_t patterns[] = {1, 0x00010001, 0x01000100, 0x01010101};
	return field < 0x400 ? (field & 0xff) * patterns[field >> 8]
			     : rotate_right(0x80 | (field & 0x7f), field >> 7);
}

static struct instruction thumb_immediate(uint32_t word)
{
	unsigned target = bit_field(word, 8, 4), base = bit_field(word, 16, 4);
	uint32_t field = bit_field(word, 26, 1) << 11 | bit_field(word, 12, 3) << 8 | (word & 0xff);
	if (target == PC) // a comparison
		return other;
	if ((word & 0x03e00000) == 0x01000000 || (word & 0x03e00000) == 0x01a00000)
		return instruction_add(target, base,
				       signed_by(!bit_field(word, 23, 1), thumb_expand(field)));
	if ((word & 0x03f00000) == 0x02000000 || (word & 0x03f00000) == 0x02a00000)
		return instruction_add(target, base, signed_by(!bit_field(word, 23, 1), field));
	return instruction_clobber(target);
}

static struct instruction thumb_wide(uint32_t word)
{
	bool is_load = bit_field(word, 20, 1);
	unsigned first = bit_field(word, 12, 4), base = bit_field(word, 16, 4);
	if ((word & 0xf8000000) == 0xf0000000)
		return word & 0x8000 ? thumb_branch(word) : thumb_immediate(word);
	if ((word & 0xfe400000) == 0xe8000000)
		return load_store_multiple(word);
	if ((word & 0xfff0ffe0) == 0xe8d0f000) // tbb, tbh
		return instruction_of(ACTION_JUMP_INDIRECT, 0);
	if ((word & 0xfe400000) == 0xe8400000 && (word & 0x01200000) && base != PC) { // ldrd, strd
		struct instruction pair = indexed(
			is_load, first, base, signed_by(bit_field(word, 23, 1), (word & 0xff) * 4),
			bit_field(word, 24, 1), bit_field(word, 21, 1));
		pair.list[pair.count++] = bit_field(word, 8, 4);
		return pair;
	}
	if ((word & 0xffe00800) == 0xf8400800 && base != PC)
		return indexed(is_load, first, base, signed_by(bit_field(word, 9, 1), word & 0xff),
			       bit_field(word, 10, 1), bit_field(word, 8, 1));
	if ((word & 0xffe00000) == 0xf8c00000)
		return indexed(is_load, first, base, word & 0xfff, true, false);
	if ((word & 0xfff00000) == 0xf8500000)
		return write_to(first);
	if ((word & 0xfe000000) == 0xea000000 && bit_field(word, 8, 4) != PC)
		return instruction_clobber(bit_field(word, 8, 4));
	return is_vector_push_or_pop(word) ? vector_push_or_pop(word) : other;
}

struct instruction decode_thumb(struct bytes code)
{
	struct cursor c = cursor_over(code, HOST_IS_BIG_ENDIAN);
	uint32_t first = cursor_u16(&c);
	struct instruction instruction =
		first < 0xe800 ? instruction_sized(thumb_narrow(first), 2)
			       : instruction_sized(thumb_wide(first << 16 | cursor_u16(&c)), 4);
	return c.overrun ? (struct instruction){0} : instruction;
}
