#include "symbolize/dwarf/unit.h"

#include <dwarf.h>
#include <stdio.h>

#include "base/sort.h"
#include "symbolize/dwarf/entry.h"

enum {
	// An attribute may take no space in an entry, so this bounds the work for each byte.
	MOST_ATTRIBUTES = 128,
	READINGS_ALLOWED = 8,
};

const struct elf_section *dwarf_section_in(const struct elf_file *elf, enum dwarf_section section,
					   bool is_split)
{
	static const char *const names[DEBUG_SECTION_COUNT] = {
		"info", "abbrev",   "str",  "str_offsets", "rnglists",
		"line", "line_str", "addr", "ranges",
	};
	if (is_split && section >= DEBUG_LINE)
		return NULL;
	char name[32];
	snprintf(name, sizeof(name), ".debug_%s%s", names[section], is_split ? ".dwo" : "");
	return elf_file_find_section(elf, name);
}

struct pm_error *dwarf_file_map(struct dwarf_file *file, struct elf_file *elf, bool is_split)
{
	file->swap = elf->swap;
	for (enum dwarf_section i = 0; i < DEBUG_SECTION_COUNT; i++)
		TRY(elf_file_section_bytes(elf, dwarf_section_in(elf, i, is_split),
					   &file->sections[i]));
	file->sections[DEBUG_STR] = bytes_up_to_last_nul(file->sections[DEBUG_STR]);
	file->sections[DEBUG_LINE_STR] = bytes_up_to_last_nul(file->sections[DEBUG_LINE_STR]);
	return NULL;
}

struct cursor dwarf_read_extent(struct cursor *c, uint8_t *offset_size)
{
	uint64_t length = cursor_u32(c);
	*offset_size = length == UINT32_MAX ? 8 : 4;
	return cursor_split(c, length == UINT32_MAX ? cursor_u64(c) : length);
}

// Says whether the unit is of a kind that can describe code.
static bool read_unit_header(struct dwarf_unit *unit, struct cursor *c)
{
	struct dwarf_format *format = &unit->format;
	format->version = cursor_u16(c);
	unit->type = format->version >= 5 ? cursor_u8(c) : DW_UT_compile;
	if (format->version >= 5)
		format->address_size = cursor_u8(c);
	unit->abbreviations_offset = cursor_uint(c, format->offset_size);
	if (format->version < 5)
		format->address_size = cursor_u8(c);
	bool is_split = unit->type == DW_UT_skeleton || unit->type == DW_UT_split_compile;
	if (is_split)
		unit->split_id = cursor_u64(c);
	return !c->overrun && format->version >= 2 && format->version <= 5 &&
	       format->address_size >= 1 && format->address_size <= 8 &&
	       (is_split || unit->type == DW_UT_compile || unit->type == DW_UT_partial);
}

struct pm_error *dwarf_file_list_units(struct dwarf_file *file)
{
	file->allowance = 1 << 20;
	for (enum dwarf_section i = 0; i < DEBUG_SECTION_COUNT; i++)
		file->allowance += READINGS_ALLOWED * (int64_t)file->sections[i].size;
	struct cursor all = cursor_over(file->sections[DEBUG_INFO], file->swap);
	for (const uint8_t *start = all.at; cursor_left(&all);) {
		struct dwarf_unit unit = {all.at - start, .file = file};
		struct cursor c = dwarf_read_extent(&all, &unit.format.offset_size);
		if (!read_unit_header(&unit, &c))
			continue;
		unit.root_offset = c.at - start;
		unit.end = c.end - start;
		TRY_ALLOC(vec_push(&file->units, unit));
	}
	file->is_damaged = all.overrun;
	return NULL;
}

void dwarf_file_deinit(struct dwarf_file *file)
{
	vec_each(table, &file->tables) {
		if (*table)
			vec_free(&(*table)->by_code);
		free(*table);
	}
	vec_free(&file->tables);
	vec_free(&file->units);
	id_map_deinit(&file->table_index);
}

bool dwarf_file_spend(struct dwarf_file *file, uint64_t bytes)
{
	if (atomic_fetch_sub_explicit(&file->allowance, bytes, memory_order_relaxed) > 0)
		return true;
	file->is_damaged = true;
	return false;
}

struct dwarf_unit *dwarf_file_unit_at(const struct dwarf_file *file, uint64_t offset)
{
	size_t count = vec_count_up_to(&file->units, offset);
	return count && offset < file->units.at[count - 1].end ? &file->units.at[count - 1] : NULL;
}

static bool read_abbreviation(struct cursor *c, struct dwarf_format format,
			      struct abbreviation *ret)
{
	*ret = (struct abbreviation){cursor_uleb(c)};
	if (!ret->code)
		return false;
	ret->tag = cursor_uleb(c);
	ret->has_children = cursor_u8(c);
	ret->specs = c->at;
	for (int i = 0; i < MOST_ATTRIBUTES; i++) {
		uint64_t attribute = cursor_uleb(c), form = cursor_uleb(c);
		if (!attribute)
			return !c->overrun;
		if (form == DW_FORM_implicit_const)
			cursor_sleb(c);
		int size = dwarf_form_size(form, format);
		ret->fixed_size = size < 0 || ret->fixed_size < 0 ? -1 : ret->fixed_size + size;
		ret->has_addresses |= attribute == DW_AT_low_pc || attribute == DW_AT_ranges;
	}
	return false;
}

static struct pm_error *read_table(const struct dwarf_unit *unit, struct abbreviation_table *table)
{
	struct dwarf_file *file = unit->file;
	struct bytes bytes = bytes_from(file->sections[DEBUG_ABBREV], unit->abbreviations_offset);
	if (!dwarf_file_spend(file, 0))
		return NULL;
	struct cursor c = cursor_over(bytes, file->swap);
	for (struct abbreviation abbreviation; read_abbreviation(&c, unit->format, &abbreviation);)
		TRY_ALLOC(vec_push(&table->by_code, abbreviation));
	dwarf_file_spend(file, bytes.size - cursor_left(&c));
	TRY_ALLOC(vec_sort_by_key(&table->by_code));
	return NULL;
}

// Units may share a table, but its fixed sizes hold for one format only.
static struct pm_error *find_table(struct dwarf_unit *unit)
{
	struct dwarf_file *file = unit->file;
	uint64_t key = unit->abbreviations_offset << 8 | unit->format.address_size << 4 |
		       unit->format.offset_size | (unit->format.version == 2);
	uint32_t id = id_map_get(&file->table_index, key);
	if (id == NO_ID) {
		id = file->tables.count;
		TRY_ALLOC(vec_push(&file->tables, calloc(1, sizeof(struct abbreviation_table))));
		TRY_ALLOC(file->tables.at[id]);
		TRY(read_table(unit, file->tables.at[id]));
		TRY_ALLOC(id_map_set(&file->table_index, key, id));
	}
	unit->abbreviations = file->tables.at[id];
	return NULL;
}

// A split unit names no bases: its tables start right after their headers.
static void inherit_bases(struct dwarf_unit *unit)
{
	unit->base_address = unit->skeleton->base_address;
	if (unit->format.version < 5)
		return;
	size_t length_size = unit->format.offset_size == 8 ? 12 : 4;
	unit->str_offsets_base = length_size + 4;
	unit->rnglists_base = length_size + 8;
}

struct pm_error *dwarf_unit_open(struct dwarf_unit *unit)
{
	if (unit->abbreviations)
		return NULL;
	TRY(find_table(unit));
	struct dwarf_entry root;
	dwarf_entry_at(unit, unit->root_offset, &root);
	if (dwarf_entry_has(&root, FIELD_SPLIT_ID))
		unit->split_id = dwarf_entry_number(&root, FIELD_SPLIT_ID);
	if (unit->skeleton) {
		inherit_bases(unit);
		return NULL;
	}
	unit->str_offsets_base = dwarf_entry_number(&root, FIELD_STR_OFFSETS_BASE);
	unit->addr_base = dwarf_entry_number(&root, FIELD_ADDR_BASE);
	unit->rnglists_base = dwarf_entry_number(&root, FIELD_RNGLISTS_BASE);
	unit->split_ranges_base = dwarf_entry_number(&root, FIELD_SPLIT_RANGES_BASE);
	if (dwarf_entry_has(&root, FIELD_LOW_PC))
		unit->base_address = dwarf_address(unit, root.fields[FIELD_LOW_PC]);
	return NULL;
}
