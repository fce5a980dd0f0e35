#include "symbolize/dwarf/split.h"

#include <dwarf.h>

#include "object/companions.h"

// The tables in a package's .debug_cu_index.
struct package_index {
	bool is_standard; // not the GNU extension to DWARF 4
	uint32_t column_count, row_count, slot_count;
	const uint8_t *ids, *rows;		  // by slot; rows count from 1
	const uint8_t *columns, *offsets, *sizes; // a column is a section
};

static bool read_index(const struct split_dwarf *split, struct package_index *ret)
{
	struct cursor c = cursor_over(split->package_index, split->package.swap);
	ret->is_standard = cursor_u32(&c) != 2;
	ret->column_count = cursor_u32(&c);
	ret->row_count = cursor_u32(&c);
	ret->slot_count = cursor_u32(&c);
	uint64_t cells = (uint64_t)ret->row_count * ret->column_count;
	ret->ids = cursor_array(&c, ret->slot_count, 8);
	ret->rows = cursor_array(&c, ret->slot_count, 4);
	ret->columns = cursor_array(&c, ret->column_count, 4);
	ret->offsets = cursor_array(&c, cells, 4);
	ret->sizes = cursor_array(&c, cells, 4);
	return !c.overrun && ret->column_count <= DW_SECT_RNGLISTS;
}

static struct pm_error *open_package(struct split_dwarf *split)
{
	struct elf_file *elf;
	split->has_sought_package = true;
	TRY(object_store_dwp(split->store, split->module, &elf));
	if (!elf)
		return NULL;
	TRY(dwarf_file_map(&split->package, elf, true));
	TRY(elf_file_section_bytes(elf, elf_file_find_section(elf, ".debug_cu_index"),
				   &split->package_index));
	struct package_index index;
	if (!read_index(split, &index))
		return NULL;
	for (size_t slot = 0; slot < index.slot_count; slot++) {
		uint64_t id = load_u64(index.ids + 8 * slot, elf->swap);
		uint32_t row = load_u32(index.rows + 4 * slot, elf->swap);
		if (row && row <= index.row_count)
			TRY_ALLOC(id_map_set(&split->package_rows, id, row - 1));
	}
	return NULL;
}

static enum dwarf_section section_of_column(uint32_t column, bool is_standard)
{
	switch (column) {
	case DW_SECT_INFO:
		return DEBUG_INFO;
	case DW_SECT_ABBREV:
		return DEBUG_ABBREV;
	case DW_SECT_STR_OFFSETS:
		return DEBUG_STR_OFFSETS;
	case DW_SECT_RNGLISTS:
		return is_standard ? DEBUG_RNGLISTS : DEBUG_SECTION_COUNT;
	default:
		return DEBUG_SECTION_COUNT;
	}
}

// Makes FILE what the unit's .dwo file was before it was packed.
static void unpack(const struct split_dwarf *split, uint32_t row, struct dwarf_file *file)
{
	struct package_index index;
	read_index(split, &index);
	file->swap = split->package.swap;
	file->sections[DEBUG_STR] = split->package.sections[DEBUG_STR];
	for (size_t i = 0; i < index.column_count; i++) {
		size_t cell = 4 * ((size_t)row * index.column_count + i);
		enum dwarf_section section = section_of_column(
			load_u32(index.columns + 4 * i, file->swap), index.is_standard);
		if (section != DEBUG_SECTION_COUNT)
			file->sections[section] =
				bytes_slice(split->package.sections[section],
					    load_u32(index.offsets + cell, file->swap),
					    load_u32(index.sizes + cell, file->swap));
	}
}

static struct pm_error *map_dwo(struct split_dwarf *split, const char *directory, const char *name,
				struct dwarf_file *file)
{
	struct elf_file *elf;
	TRY(object_store_dwo(split->store, split->module, directory, name, &elf));
	if (!elf)
		return NULL;
	TRY(dwarf_file_map(file, elf, true));
	// gcc may put each type in a section of the same name, before the unit with the code.
	const struct elf_section *last = NULL;
	vec_each(section, &elf->sections)
		last = strcmp(section->name, ".debug_info.dwo") == 0 ? section : last;
	return last ? elf_file_section_bytes(elf, last, &file->sections[DEBUG_INFO]) : NULL;
}

struct pm_error *split_dwarf_find(struct split_dwarf *split, const struct dwarf_unit *skeleton,
				  const char *directory, const char *name, struct dwarf_unit **ret)
{
	*ret = NULL;
	if (!split->store || id_map_get(&split->claimed, skeleton->split_id) != NO_ID)
		return NULL;
	TRY_ALLOC(id_map_set(&split->claimed, skeleton->split_id, 0));
	if (!split->has_sought_package)
		TRY(error_if_fatal(open_package(split)));
	TRY_ALLOC(vec_push(&split->files, calloc(1, sizeof(struct dwarf_file))));
	struct dwarf_file *file = vec_last(&split->files);
	TRY_ALLOC(file);
	uint32_t row = id_map_get(&split->package_rows, skeleton->split_id);
	if (row != NO_ID)
		unpack(split, row, file);
	else
		TRY(error_if_fatal(map_dwo(split, directory, name, file)));
	TRY(dwarf_file_list_units(file));
	// Before DWARF 5, a split unit's ranges stay in the binary.
	file->allowance += (int64_t)skeleton->file->sections[DEBUG_RANGES].size;
	vec_each(unit, &file->units) {
		unit->skeleton = skeleton;
		TRY(dwarf_unit_open(unit));
		if (unit->split_id == skeleton->split_id)
			*ret = unit;
	}
	return NULL;
}

void split_dwarf_deinit(struct split_dwarf *split)
{
	vec_each(file, &split->files) {
		if (*file)
			dwarf_file_deinit(*file);
		free(*file);
	}
	vec_free(&split->files);
	id_map_deinit(&split->package_rows);
	id_map_deinit(&split->claimed);
}
