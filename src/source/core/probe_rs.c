// probe-rs's .coredump: one MessagePack map. It is read in place, because msgpack-c allocates for
// whatever length an array claims, and memory is stored as arrays of numbers.
#include "source/core/dump.h"

enum item_type {
	ITEM_NUMBER, // or nil, or a boolean
	ITEM_BYTES,
	ITEM_ARRAY,
	ITEM_MAP,
};

struct item {
	enum item_type type;
	uint64_t value; // or the count of an array's items or a map's pairs
	struct text text;
};

static struct item sized_bytes(struct cursor *c, uint64_t size)
{
	struct bytes bytes = cursor_bytes(c, size);
	return (struct item){ITEM_BYTES, 0, {(const char *)bytes.data, bytes.size}};
}

static struct item read_item(struct cursor *c)
{
	uint8_t tag = cursor_u8(c);
	if (tag < 0x80 || tag >= 0xe0 || tag == 0xc0 || tag == 0xc2 || tag == 0xc3)
		return (struct item){ITEM_NUMBER, tag};
	if (tag < 0xa0)
		return (struct item){tag < 0x90 ? ITEM_MAP : ITEM_ARRAY, tag & 15};
	if (tag < 0xc0)
		return sized_bytes(c, tag & 31);
	if ((tag >= 0xc4 && tag <= 0xc6) || (tag >= 0xd9 && tag <= 0xdb))
		return sized_bytes(c, cursor_uint(c, 1u << (tag - (tag < 0xd9 ? 0xc4 : 0xd9))));
	if (tag >= 0xca && tag <= 0xd3)
		return (struct item){ITEM_NUMBER, cursor_uint(c, 1u << (tag & 3))};
	if (tag >= 0xdc)
		return (struct item){tag < 0xde ? ITEM_ARRAY : ITEM_MAP,
				     cursor_uint(c, tag & 1 ? 4 : 2)};
	cursor_fail(c);
	return (struct item){0};
}

static void skip_value(struct cursor *c)
{
	for (uint64_t left = 1; left && !c->overrun; left--) {
		struct item item = read_item(c);
		left += item.type == ITEM_MAP	  ? 2 * item.value
			: item.type == ITEM_ARRAY ? item.value
						  : 0;
	}
}

static uint64_t expect(struct cursor *c, enum item_type type)
{
	struct item item = read_item(c);
	if (item.type != type)
		cursor_fail(c);
	return c->overrun ? 0 : item.value;
}

// A cursor at the value of KEY in the map at C, or one that has failed.
static struct cursor find_member(struct cursor c, const char *key)
{
	for (uint64_t left = expect(&c, ITEM_MAP); left-- && !c.overrun; skip_value(&c)) {
		if (text_is(read_item(&c).text, key))
			return c;
	}
	cursor_fail(&c);
	return c;
}

bool probe_rs_dump_detect(struct bytes head)
{
	struct text start = {(const char *)head.data, MIN(head.size, 24)};
	return head.size && (head.data[0] & 0xf0) == 0x80 &&
	       (text_find(start, "\xa9registers") ||
		text_find(start, "\xa4"
				 "data") ||
		text_find(start, "instruction_set") || text_find(start, "core_type"));
}

static const struct arch *arch_of(struct text core, struct text instructions)
{
	if (text_is(core, "xtensa") || text_is(instructions, "Xtensa"))
		return &arch_xtensa;
	if (text_starts_with(core, "riscv"))
		return text_starts_with(instructions, "RV64") ? &arch_riscv64 : &arch_riscv32;
	if (!text_starts_with(core, "armv"))
		return NULL;
	return text_ends_with(core, "m")      ? &arch_cortex_m
	       : text_is(instructions, "A64") ? &arch_aarch64
					      : &arch_arm;
}

static uint8_t register_number(const struct arch *arch, uint64_t id)
{
	if (arch == &arch_riscv32 || arch == &arch_riscv64)
		return id - 0x1000 < 32 ? id - 0x1000
		       : id == 0x7b1	? arch->pc
		       : id == 0x341	? RISCV_MEPC
					: NO_REGISTER;
	if (id < arch->general_count || (arch == &arch_aarch64 && id == arch->pc))
		return id;
	if (arch == &arch_xtensa)
		return id == 0xff00 ? arch->pc : id == 0xff01 ? XTENSA_PS : NO_REGISTER;
	if (arch == &arch_cortex_m && (id == 18 || id - 24 < 4))
		return id == 18 ? CORTEX_M_PSP : CORTEX_M_MSP_NS + (id - 24);
	return NO_REGISTER;
}

static void read_registers(struct cursor *c, const struct arch *arch, struct registers *registers)
{
	for (uint64_t left = expect(c, ITEM_MAP); left-- && !c->overrun; skip_value(c)) {
		uint8_t number = register_number(arch, expect(c, ITEM_NUMBER));
		struct cursor value = *c;
		expect(&value, ITEM_MAP);
		expect(&value, ITEM_BYTES); // "U32" or "U64"
		uint64_t content = expect(&value, ITEM_NUMBER);
		if (!value.overrun)
			registers_set(arch, registers, number, content);
	}
}

static struct pm_error *read_piece(struct cursor *c, struct dump *dump)
{
	if (expect(c, ITEM_ARRAY) != 2)
		cursor_fail(c);
	struct cursor start = find_member(*c, "start");
	struct dump_piece piece = {expect(&start, ITEM_NUMBER)};
	skip_value(c);
	struct item content = read_item(c);
	if (start.overrun || (content.type != ITEM_ARRAY && content.type != ITEM_BYTES))
		cursor_fail(c);
	piece.bytes = (struct bytes){(const uint8_t *)content.text.at, content.text.length};
	if (content.type == ITEM_ARRAY) {
		uint8_t *copy = arena_alloc(&dump->storage, MIN(content.value, cursor_left(c)) + 1);
		TRY_ALLOC(piece.bytes.data = copy);
		for (; piece.bytes.size < content.value && !c->overrun;
		     piece.bytes.size += !c->overrun)
			copy[piece.bytes.size] = expect(c, ITEM_NUMBER);
	}
	TRY_ALLOC(!piece.bytes.size || start.overrun || vec_push(&dump->pieces, piece));
	return NULL;
}

struct pm_error *probe_rs_dump_read(struct dump *dump)
{
	const char *name = dump->input->name;
	struct cursor whole = cursor_over(dump->input->window, !HOST_IS_BIG_ENDIAN);
	struct cursor core = find_member(whole, "core_type"),
		      instructions = find_member(whole, "instruction_set");
	struct cursor registers = find_member(whole, "registers"),
		      data = find_member(whole, "data");
	// These come after the memory, so for a dump that is cut short the program has to tell.
	if (!core.overrun)
		dump->arch = arch_of(read_item(&core).text, read_item(&instructions).text);
	if (!dump->arch)
		return error_new(PM_ERROR_BAD_DATA, "%s: its core type is missing or unknown",
				 name);
	struct dump_thread thread = {0};
	read_registers(&registers, dump->arch, &thread.registers);
	if (!(thread.registers.known & register_bit(dump->arch->pc)))
		return error_new(PM_ERROR_BAD_DATA, "%s: its registers are damaged, or lack the pc",
				 name);
	TRY_ALLOC(vec_push(&dump->threads, thread));
	const uint8_t *reached = data.overrun ? whole.at : data.at;
	for (uint64_t left = expect(&data, ITEM_ARRAY); left-- && !data.overrun;) {
		reached = data.at;
		TRY(read_piece(&data, dump));
	}
	dump->swap = HOST_IS_BIG_ENDIAN;
	dump->is_truncated = data.overrun;
	if (data.overrun)
		note_warning(dump->input->notes,
			     "%s: the memory from byte %td on is cut short or damaged", name,
			     reached - whole.at);
	return NULL;
}
