// Instructions, reduced to what they do to the stack and to the flow of control.
#pragma once

#include "base/cursor.h"

enum action {
	ACTION_OTHER,
	ACTION_ADD,	// target = base + offset
	ACTION_CLOBBER, // target gets a value that cannot be followed
	ACTION_STORE,	// the listed registers go to base + offset and up; then base += writeback
	ACTION_LOAD,	// the reverse. Loading the pc returns.
	ACTION_CALL,
	ACTION_JUMP, // to offset, which counts from the instruction's start, as for a direct call
	ACTION_JUMP_INDIRECT,
	ACTION_RETURN,
	ACTION_STOP, // control does not come back: a trap, or a return from one
};

struct instruction {
	uint8_t size; // 0 if the code ends too soon
	uint8_t action;
	bool is_conditional;
	uint8_t guards; // how many of the next instructions it makes conditional
	uint8_t target, base;
	int32_t offset, writeback;
	uint8_t count, list[16];
};

// Code is little-endian on every CPU that has a decoder.
typedef struct instruction instruction_decoder(struct bytes code);

instruction_decoder decode_a32, decode_thumb;

static inline uint32_t bit_field(uint32_t word, unsigned low, unsigned width)
{
	return word >> low & ((1u << width) - 1);
}

static inline int32_t sign_extend(uint32_t value, unsigned width)
{
	return (int32_t)(value << (32 - width)) >> (32 - width);
}

static inline struct instruction instruction_of(enum action action, int32_t offset)
{
	return (struct instruction){.action = action, .offset = offset};
}

static inline struct instruction instruction_branch(int32_t offset)
{
	return (struct instruction){
		.action = ACTION_JUMP, .is_conditional = true, .offset = offset};
}

static inline struct instruction instruction_add(unsigned target, unsigned base, int32_t offset)
{
	return (struct instruction){
		.action = ACTION_ADD, .target = target, .base = base, .offset = offset};
}

static inline struct instruction instruction_clobber(unsigned target)
{
	return (struct instruction){.action = ACTION_CLOBBER, .target = target};
}

// A load or store of the registers whose bits are set in MASK, of which there are at most 16.
static inline struct instruction instruction_transfer(bool is_load, uint32_t mask, unsigned base,
						      int32_t offset, int32_t writeback)
{
	struct instruction transfer = {.action = is_load ? ACTION_LOAD : ACTION_STORE,
				       .base = base,
				       .offset = offset,
				       .writeback = writeback};
	for (; mask && transfer.count < sizeof(transfer.list); mask &= mask - 1)
		transfer.list[transfer.count++] = __builtin_ctz(mask);
	return transfer;
}

static inline struct instruction instruction_sized(struct instruction instruction, size_t size)
{
	instruction.size = size;
	return instruction;
}

// Whether the last SIZE bytes of CODE are one call; see ends_in_call in struct arch.
static inline bool ends_in_call_of_size(instruction_decoder *decode, struct bytes code, size_t size,
					int32_t *distance)
{
	struct instruction last = decode(bytes_from(code, code.size - size));
	if (last.size != size || last.action != ACTION_CALL)
		return false;
	*distance = last.offset ? last.offset - (int32_t)size : 0;
	return true;
}
