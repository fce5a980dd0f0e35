#include "source/gdb/registers.h"

#include <elf.h>
#include <inttypes.h>

// Registers that come too late for the reply to `g` are read one by one, at a cost, so only these.
static uint64_t needed_registers(const struct arch *arch)
{
	uint64_t needed = register_bit(arch->pc) | register_bit(arch->sp);
	if (arch->link != NO_REGISTER)
		needed |= register_bit(arch->link);
	for (size_t i = 0; i < arch->record_count; i++)
		needed |= register_bit(arch->records[i].pointer);
	if (arch->has_register_windows)
		needed |= register_bit(XTENSA_PS) | register_bit(XTENSA_WINDOWBASE) |
			  register_bit(XTENSA_WINDOWSTART);
	return needed;
}

// False for a register that is absent or "xx".
static bool value_in(const struct register_map *map, struct text reply, struct register_slot slot,
		     uint64_t *ret)
{
	uint8_t bytes[8];
	if (!slot.size || slot.size > sizeof(bytes) || slot.offset > reply.length / 2 ||
	    hex_decode(text_after(reply, 2 * slot.offset), bytes, slot.size) < slot.size)
		return false;
	struct cursor c = cursor_over((struct bytes){bytes, slot.size}, map->swap);
	*ret = cursor_uint(&c, slot.size);
	return true;
}

static void map_by_name(struct register_map *map, const struct description *description)
{
	size_t offset = 0;
	vec_each(described, &description->registers) {
		struct register_slot slot = {described->number, offset, described->size};
		struct text name = text_of(described->name);
		uint8_t number = arch_register_by_name(map->arch, name);
		uint64_t index;
		offset += described->size;
		if (number != NO_REGISTER && !map->of[number].size)
			map->of[number] = slot;
		if (map->arch->has_register_windows && text_take_prefix(&name, "ar") &&
		    text_to_decimal(name, &index) && index < ARRAY_SIZE(map->file)) {
			map->file[index] = slot;
			map->file_count = index < 32 ? MAX(map->file_count, 32) : 64;
		}
	}
}

static struct register_slot word_slot(const struct arch *arch, size_t index)
{
	return (struct register_slot){index, index * arch->word_size, arch->word_size};
}

// Each Xtensa chip has its own order. The right one has a WINDOWSTART with WINDOWBASE's bit set.
static bool guess_xtensa_order(struct register_map *map, struct text reply)
{
	static const struct {
		uint8_t file_count, base;
	} orders[] = {{64, 69}, {64, 66}, {32, 38}};
	for (size_t i = 0; i < ARRAY_SIZE(orders); i++) {
		uint64_t base, live, windows = orders[i].file_count / 4;
		map->of[XTENSA_WINDOWBASE] = word_slot(map->arch, orders[i].base);
		map->of[XTENSA_WINDOWSTART] = word_slot(map->arch, orders[i].base + 1);
		map->of[XTENSA_PS] = word_slot(map->arch, orders[i].base + 4);
		if (!value_in(map, reply, map->of[XTENSA_WINDOWBASE], &base) ||
		    !value_in(map, reply, map->of[XTENSA_WINDOWSTART], &live) || base >= windows ||
		    live >> windows || !(live >> base & 1))
			continue;
		for (; map->file_count < orders[i].file_count; map->file_count++)
			map->file[map->file_count] = word_slot(map->arch, 1 + map->file_count);
		return true;
	}
	return false;
}

static struct pm_error *map_by_custom(struct register_map *map, struct session *session, bool *fits)
{
	const struct register_order order = map->arch->gdb_order;
	for (size_t i = 0; i < order.count; i++) {
		if (order.numbers[i] != NO_REGISTER)
			map->of[order.numbers[i]] = word_slot(map->arch, i);
	}
	struct text reply;
	TRY(SESSION_ASK(session, &reply, "g"));
	*fits = map->arch->has_register_windows
			? guess_xtensa_order(map, reply)
			: reply.length / 2 >= order.count * map->arch->word_size;
	return NULL;
}

static const char *family_of(const struct arch *arch)
{
	return arch->machine == EM_ARM	    ? "arm"
	       : arch->machine == EM_RISCV  ? "riscv"
	       : arch->machine == EM_X86_64 ? "i386"
					    : arch->name;
}

struct pm_error *register_map_build(struct register_map *map, struct session *session,
				    const struct description *description, const struct arch *arch,
				    bool swap, const char *program)
{
	const char *server = session->link.name;
	*map = (struct register_map){
		arch == &arch_arm && description->is_m_profile ? &arch_cortex_m : arch, swap};
	if (description->family && strcmp(description->family, family_of(arch)) != 0)
		return error_new(PM_ERROR_UNSUPPORTED,
				 "%s: the target's architecture is %s, but %s is for %s", server,
				 description->family, program, arch->name);
	bool fits = true;
	if (description->registers.count)
		map_by_name(map, description);
	else
		TRY(map_by_custom(map, session, &fits));
	uint32_t size = map->of[arch->pc].size;
	if (size && size != arch->word_size)
		return error_new(PM_ERROR_UNSUPPORTED,
				 "%s: the target's architecture has %u bits, but %s is for %s",
				 server, 8 * size, program, arch->name);
	if (!fits || !size)
		return error_new(
			PM_ERROR_UNSUPPORTED,
			"%s: the target's registers are not those of %s, the architecture of %s",
			server, arch->name, program);
	return NULL;
}

struct pm_error *register_map_read_one(const struct register_map *map, struct session *session,
				       unsigned number, uint64_t *ret, bool *is_known)
{
	struct register_slot slot = map->of[number];
	struct text reply;
	*is_known = false;
	if (!slot.size)
		return NULL;
	TRY(SESSION_ASK(session, &reply, "p%" PRIx64, slot.number));
	slot.offset = 0;
	*is_known = !reply_is_error(reply) && value_in(map, reply, slot, ret);
	return NULL;
}

struct pm_error *register_map_read(const struct register_map *map, struct session *session,
				   struct registers *ret, struct register_file *file)
{
	struct text reply;
	uint64_t value, late = 0;
	TRY(SESSION_ASK(session, &reply, "g"));
	*ret = (struct registers){0};
	file->count = 0;
	if (reply_is_error(reply))
		return NULL;
	for (unsigned number = 0; number < REGISTER_COUNT; number++) {
		if (value_in(map, reply, map->of[number], &value))
			registers_set(map->arch, ret, number, value);
		else if (map->of[number].offset >= reply.length / 2)
			late |= register_bit(number);
	}
	while (file->count < map->file_count &&
	       value_in(map, reply, map->file[file->count], &value))
		file->value[file->count++] = value;
	file->count = file->count == map->file_count ? file->count : 0;
	for (late &= needed_registers(map->arch); late; late &= late - 1) {
		bool is_known;
		TRY(register_map_read_one(map, session, __builtin_ctzll(late), &value, &is_known));
		if (is_known)
			registers_set(map->arch, ret, __builtin_ctzll(late), value);
	}
	registers_from_file(file, ret);
	return NULL;
}
