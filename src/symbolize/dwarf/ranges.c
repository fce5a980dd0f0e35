#include "symbolize/dwarf/ranges.h"

#include <dwarf.h>

struct list_reader {
	const struct dwarf_unit *unit;
	struct cursor c;
	uint64_t base;
	bool base_is_zero; // and the list itself said so
};

static uint64_t highest_address(const struct dwarf_unit *unit)
{
	return UINT64_MAX >> (64 - 8 * unit->format.address_size);
}

static uint64_t read_address(struct list_reader *list)
{
	return cursor_uint(&list->c, list->unit->format.address_size);
}

static uint64_t read_indexed_address(struct list_reader *list)
{
	return dwarf_indexed_address(list->unit, cursor_uleb(&list->c));
}

// Some linkers put discarded code at the very top, and offsets from there must not wrap around.
static struct dwarf_range from_base(const struct list_reader *list, uint64_t start, uint64_t end)
{
	return (struct dwarf_range){saturating_add(list->base, start),
				    saturating_add(list->base, end), list->base_is_zero};
}

// Each of these two reads one item, which may leave RANGE empty, and gives false at the list's end.

static bool read_pair(struct list_reader *list, struct dwarf_range *range)
{
	uint64_t start = read_address(list), end = read_address(list);
	if (start == highest_address(list->unit))
		list->base = end;
	else
		*range = from_base(list, start, end);
	return start || end;
}

static bool read_item(struct list_reader *list, struct dwarf_range *range)
{
	uint8_t kind = cursor_u8(&list->c);
	switch (kind) {
	case DW_RLE_base_address:
	case DW_RLE_base_addressx:
		list->base = kind == DW_RLE_base_address ? read_address(list)
							 : read_indexed_address(list);
		list->base_is_zero = !list->base;
		return true;
	case DW_RLE_offset_pair: {
		uint64_t start = cursor_uleb(&list->c);
		*range = from_base(list, start, cursor_uleb(&list->c));
		return true;
	}
	case DW_RLE_start_end:
		range->start = read_address(list);
		range->end = read_address(list);
		return true;
	case DW_RLE_startx_endx:
		range->start = read_indexed_address(list);
		range->end = read_indexed_address(list);
		return true;
	case DW_RLE_start_length:
	case DW_RLE_startx_length:
		range->start = kind == DW_RLE_start_length ? read_address(list)
							   : read_indexed_address(list);
		range->end = saturating_add(range->start, cursor_uleb(&list->c));
		return true;
	default:
		return false;
	}
}

static bool add_range(dwarf_range_vec *ranges, struct dwarf_range range)
{
	range.is_from_zero |= !range.start;
	return range.start >= range.end || vec_push(ranges, range);
}

static struct bytes find_list(const struct dwarf_unit *unit, struct dwarf_value value)
{
	uint64_t offset = value.number;
	if (unit->format.version < 5 && unit->skeleton)
		return bytes_from(unit->skeleton->file->sections[DEBUG_RANGES],
				  unit->skeleton->split_ranges_base + offset);
	if (unit->format.version < 5)
		return bytes_from(unit->file->sections[DEBUG_RANGES], offset);
	if (value.form == DW_FORM_rnglistx)
		offset = saturating_add(unit->rnglists_base,
					dwarf_table_item(unit->file, DEBUG_RNGLISTS,
							 unit->rnglists_base, value.number,
							 unit->format.offset_size));
	return bytes_from(unit->file->sections[DEBUG_RNGLISTS], offset);
}

static bool read_list(const struct dwarf_unit *unit, struct dwarf_value value, dwarf_range_vec *ret)
{
	struct bytes bytes = find_list(unit, value);
	struct list_reader list = {unit, cursor_over(bytes, unit->file->swap), unit->base_address};
	for (bool more = dwarf_file_spend(unit->file, 0); more;) {
		struct dwarf_range range = {0};
		more = unit->format.version < 5 ? read_pair(&list, &range)
						: read_item(&list, &range);
		if (!list.c.overrun && !add_range(ret, range))
			return false;
	}
	if (list.c.overrun)
		unit->file->is_damaged = true;
	dwarf_file_spend(unit->file, bytes.size - cursor_left(&list.c));
	return true;
}

bool dwarf_entry_ranges(const struct dwarf_unit *unit, const struct dwarf_entry *entry,
			dwarf_range_vec *ret)
{
	ret->count = 0;
	if (dwarf_entry_has(entry, FIELD_RANGES))
		return read_list(unit, entry->fields[FIELD_RANGES], ret);
	if (!dwarf_entry_has(entry, FIELD_LOW_PC) || !dwarf_entry_has(entry, FIELD_HIGH_PC))
		return true;
	struct dwarf_value high = entry->fields[FIELD_HIGH_PC];
	struct dwarf_range range = {dwarf_address(unit, entry->fields[FIELD_LOW_PC])};
	range.end = dwarf_is_address(high) ? dwarf_address(unit, high)
					   : saturating_add(range.start, high.number);
	return add_range(ret, range);
}
