#include "unwind/exidx.h"

#include <elf.h>

enum {
	SP = 13,
	LR = 14,
	PC = 15,
	ROW_SIZE = 8,
	CANNOT_UNWIND = 1,
	FINISH = 0xb0,
};

struct opcodes {
	uint8_t at[3 + 4 * 255];
	size_t count;
};

// The opcodes move a virtual stack pointer, which is a register plus an offset.
struct machine {
	struct cursor code;
	struct draft *draft;
	uint8_t base;
	uint32_t offset;
};

struct exidx exidx_of(const struct elf_file *elf)
{
	struct exidx exidx = {.elf = elf};
	vec_each(segment, &elf->segments) {
		if (elf->machine == EM_ARM && segment->type == PT_ARM_EXIDX)
			exidx = (struct exidx){
				bytes_slice(elf->image, segment->offset, segment->file_size),
				segment->address, elf};
	}
	const struct elf_section *section = elf_file_find_section(elf, ".ARM.exidx");
	if (section)
		exidx = (struct exidx){bytes_slice(elf->image, section->offset, section->size),
				       section->address, elf};
	return exidx;
}

static uint32_t word_at(const struct exidx *exidx, size_t offset)
{
	return load_u32(exidx->table.data + offset, exidx->elf->swap);
}

static uint32_t pointer_at(const struct exidx *exidx, size_t offset)
{
	return exidx->address + offset + sign_extend(word_at(exidx, offset), 31);
}

static void add_opcodes(struct opcodes *opcodes, uint32_t word, unsigned count)
{
	while (count--)
		opcodes->at[opcodes->count++] = word >> 8 * count;
}

static bool read_opcodes(struct cursor c, struct opcodes *ret)
{
	uint32_t word = cursor_u32(&c), more = 0;
	ret->count = 0;
	if (!(word >> 31)) { // a personality routine; those of gcc and clang lay data out alike
		word = cursor_u32(&c);
		more = word >> 24;
		add_opcodes(ret, word, 3);
	} else if (word >> 24 == 0x80) {
		add_opcodes(ret, word, 3);
	} else if (word >> 24 <= 0x82) {
		more = bit_field(word, 16, 8);
		add_opcodes(ret, word, 2);
	} else {
		return false;
	}
	while (more--)
		add_opcodes(ret, cursor_u32(&c), 4);
	return !c.overrun;
}

static bool find_opcodes(const struct exidx *exidx, uint64_t address, struct opcodes *ret)
{
	size_t low = 0, high = exidx->table.size / ROW_SIZE;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if ((pointer_at(exidx, middle * ROW_SIZE) & ~1u) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return false;
	size_t offset = low * ROW_SIZE - 4;
	uint32_t word = word_at(exidx, offset);
	if (word == CANNOT_UNWIND)
		return false;
	struct bytes entry = word >> 31 ? bytes_slice(exidx->table, offset, 4)
					: elf_file_bytes_at(exidx->elf, pointer_at(exidx, offset));
	return read_opcodes(cursor_over(entry, exidx->elf->swap), ret);
}

static void pop(struct machine *m, uint32_t mask)
{
	if (!mask)
		cursor_fail(&m->code);
	for (; mask; mask &= mask - 1, m->offset += 4)
		m->draft->registers[__builtin_ctz(mask)] =
			recovery_by(HOW_AT_REGISTER, m->base, (int32_t)m->offset);
}

static void run_opcode(struct machine *m, uint8_t opcode)
{
	struct cursor *c = &m->code;
	switch (opcode) {
	case 0x00 ... 0x3f:
		m->offset += opcode * 4 + 4;
		break;
	case 0x40 ... 0x7f:
		m->offset -= (opcode & 0x3f) * 4 + 4;
		break;
	case 0x80 ... 0x8f:
		pop(m, ((opcode & 15) << 8 | cursor_u8(c)) << 4);
		break;
	case 0x90 ... 0x9f:
		m->base = opcode & 15;
		m->offset = 0;
		if (m->base == SP || m->base == PC || m->draft->registers[m->base].how != HOW_SAME)
			cursor_fail(c);
		break;
	case 0xa0 ... 0xaf:
		pop(m, ((2u << (opcode & 7)) - 1) << 4 | bit_field(opcode, 3, 1) << LR);
		break;
	case 0xb1:
		pop(m, cursor_u8(c) & 15);
		break;
	case 0xb2:
		m->offset += 0x204 + cursor_uleb(c) * 4;
		break;
	case 0xb4: // the return address's authentication code
		m->offset += 4;
		break;
	case 0xb5: // names that code's modifier
		break;
	case 0xb3:
	case 0xc8:
	case 0xc9: // floating-point registers; the first form stores a spare word
		m->offset += (cursor_u8(c) & 15) * 8 + (opcode == 0xb3 ? 12 : 8);
		break;
	case 0xb8 ... 0xbf:
	case 0xd0 ... 0xd7:
		m->offset += (opcode & 7) * 8 + (opcode < 0xc0 ? 12 : 8);
		break;
	default:
		cursor_fail(c);
	}
}

bool exidx_draft(const struct exidx *exidx, uint64_t address, struct draft *ret)
{
	struct opcodes opcodes;
	if (!find_opcodes(exidx, address, &opcodes))
		return false;
	*ret = draft_at_entry(&arch_arm);
	struct machine m = {cursor_over((struct bytes){opcodes.at, opcodes.count}, false), ret, SP};
	for (uint8_t opcode; cursor_left(&m.code) && (opcode = cursor_u8(&m.code)) != FINISH;)
		run_opcode(&m, opcode);

	ret->cfa = recovery_by(HOW_REGISTER, m.base, (int32_t)m.offset);
	for (struct recovery *saved = ret->registers; saved <= &ret->registers[PC]; saved++) {
		if (saved->how == HOW_AT_REGISTER && saved->source == m.base)
			*saved = recovery_at_cfa((int32_t)(saved->offset - m.offset));
	}
	if (ret->registers[PC].how != HOW_SAME) {
		ret->return_column = PC;
		// Only a signal frame holds every register.
		ret->flags = ret->registers[SP].how != HOW_SAME ? RULE_INTERRUPTS : 0;
	}
	return !m.code.overrun;
}
