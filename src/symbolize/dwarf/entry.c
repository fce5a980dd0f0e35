#include "symbolize/dwarf/entry.h"

#include <dwarf.h>

enum {
	// Inlined, abstract, early debug info, declaration: real chains are about this long.
	MOST_REFERENCES = 8
};

int dwarf_form_size(uint64_t form, struct dwarf_format format)
{
	switch (form) {
	case DW_FORM_flag_present:
	case DW_FORM_implicit_const:
		return 0;
	case DW_FORM_data1:
	case DW_FORM_ref1:
	case DW_FORM_flag:
	case DW_FORM_strx1:
	case DW_FORM_addrx1:
		return 1;
	case DW_FORM_data2:
	case DW_FORM_ref2:
	case DW_FORM_strx2:
	case DW_FORM_addrx2:
		return 2;
	case DW_FORM_strx3:
	case DW_FORM_addrx3:
		return 3;
	case DW_FORM_data4:
	case DW_FORM_ref4:
	case DW_FORM_ref_sup4:
	case DW_FORM_strx4:
	case DW_FORM_addrx4:
		return 4;
	case DW_FORM_data8:
	case DW_FORM_ref8:
	case DW_FORM_ref_sup8:
	case DW_FORM_ref_sig8:
		return 8;
	case DW_FORM_data16:
		return 16;
	case DW_FORM_addr:
		return format.address_size;
	case DW_FORM_ref_addr:
		return format.version == 2 ? format.address_size : format.offset_size;
	case DW_FORM_strp:
	case DW_FORM_line_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_sec_offset:
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_GNU_strp_alt:
		return format.offset_size;
	default:
		return -1;
	}
}

static void read_varying(struct cursor *c, struct dwarf_value *value)
{
	switch (value->form) {
	case DW_FORM_udata:
	case DW_FORM_ref_udata:
	case DW_FORM_strx:
	case DW_FORM_addrx:
	case DW_FORM_loclistx:
	case DW_FORM_rnglistx:
	case DW_FORM_GNU_addr_index:
	case DW_FORM_GNU_str_index:
		value->number = cursor_uleb(c);
		break;
	case DW_FORM_sdata:
		value->number = cursor_sleb(c);
		break;
	case DW_FORM_string:
		value->string = cursor_string(c);
		break;
	case DW_FORM_block:
	case DW_FORM_exprloc:
		cursor_skip(c, cursor_uleb(c));
		break;
	case DW_FORM_block1:
		cursor_skip(c, cursor_u8(c));
		break;
	case DW_FORM_block2:
		cursor_skip(c, cursor_u16(c));
		break;
	case DW_FORM_block4:
		cursor_skip(c, cursor_u32(c));
		break;
	default:
		cursor_fail(c);
	}
}

struct dwarf_value dwarf_read_value(struct cursor *c, uint64_t form, struct dwarf_format format)
{
	struct dwarf_value value = {form == DW_FORM_indirect ? cursor_uleb(c) : form};
	int size = dwarf_form_size(value.form, format);
	if (size < 0)
		read_varying(c, &value);
	else
		value.number = cursor_uint(c, size);
	return value;
}

static enum dwarf_field field_of(uint64_t attribute)
{
	switch (attribute) {
	case DW_AT_name:
		return FIELD_NAME;
	case DW_AT_linkage_name:
	case DW_AT_MIPS_linkage_name:
		return FIELD_LINKAGE_NAME;
	case DW_AT_abstract_origin:
	case DW_AT_specification:
		return FIELD_ORIGIN;
	case DW_AT_low_pc:
		return FIELD_LOW_PC;
	case DW_AT_high_pc:
		return FIELD_HIGH_PC;
	case DW_AT_ranges:
		return FIELD_RANGES;
	case DW_AT_call_file:
		return FIELD_CALL_FILE;
	case DW_AT_call_line:
		return FIELD_CALL_LINE;
	case DW_AT_decl_line:
		return FIELD_DECL_LINE;
	case DW_AT_stmt_list:
		return FIELD_LINE_PROGRAM;
	case DW_AT_comp_dir:
		return FIELD_DIRECTORY;
	case DW_AT_dwo_name:
	case DW_AT_GNU_dwo_name:
		return FIELD_SPLIT_NAME;
	case DW_AT_GNU_dwo_id:
		return FIELD_SPLIT_ID;
	case DW_AT_str_offsets_base:
		return FIELD_STR_OFFSETS_BASE;
	case DW_AT_addr_base:
	case DW_AT_GNU_addr_base:
		return FIELD_ADDR_BASE;
	case DW_AT_rnglists_base:
		return FIELD_RNGLISTS_BASE;
	case DW_AT_GNU_ranges_base:
		return FIELD_SPLIT_RANGES_BASE;
	default:
		return FIELD_COUNT;
	}
}

struct cursor dwarf_unit_cursor(const struct dwarf_unit *unit, uint64_t offset)
{
	struct bytes info = unit->file->sections[DEBUG_INFO];
	return cursor_over(bytes_slice(info, offset, unit->end - offset), unit->file->swap);
}

static struct cursor specs_of(const struct dwarf_unit *unit,
			      const struct abbreviation *abbreviation)
{
	struct bytes section = unit->file->sections[DEBUG_ABBREV];
	return (struct cursor){abbreviation->specs, section.data + section.size};
}

void dwarf_entry_read(const struct dwarf_unit *unit, const struct abbreviation *abbreviation,
		      struct cursor *c, struct dwarf_entry *ret)
{
	struct cursor specs = specs_of(unit, abbreviation);
	uint32_t present = 0;
	for (uint64_t attribute; (attribute = cursor_uleb(&specs));) {
		uint64_t form = cursor_uleb(&specs);
		struct dwarf_value value = dwarf_read_value(c, form, unit->format);
		if (form == DW_FORM_implicit_const)
			value.number = cursor_sleb(&specs);
		enum dwarf_field field = field_of(attribute);
		if (field != FIELD_COUNT) {
			ret->fields[field] = value;
			present |= 1u << field;
		}
	}
	ret->present = c->overrun ? 0 : present;
}

void dwarf_entry_skip(const struct dwarf_unit *unit, const struct abbreviation *abbreviation,
		      struct cursor *c)
{
	if (abbreviation->fixed_size >= 0) {
		cursor_skip(c, abbreviation->fixed_size);
		return;
	}
	for (struct cursor specs = specs_of(unit, abbreviation); cursor_uleb(&specs);) {
		uint64_t form = cursor_uleb(&specs);
		int size = dwarf_form_size(form, unit->format);
		if (form == DW_FORM_implicit_const)
			cursor_sleb(&specs);
		else if (size >= 0)
			cursor_skip(c, size);
		else
			dwarf_read_value(c, form, unit->format);
	}
}

void dwarf_entry_at(const struct dwarf_unit *unit, uint64_t offset, struct dwarf_entry *ret)
{
	struct cursor c = dwarf_unit_cursor(unit, offset);
	const struct abbreviation *abbreviation = dwarf_entry_start(unit, &c);
	ret->present = 0;
	if (abbreviation)
		dwarf_entry_read(unit, abbreviation, &c, ret);
	if (c.overrun)
		unit->file->is_damaged = true;
}

uint64_t dwarf_table_item(const struct dwarf_file *file, enum dwarf_section section, uint64_t base,
			  uint64_t index, size_t width)
{
	struct cursor c = cursor_over(bytes_from(file->sections[section], base), file->swap);
	cursor_array(&c, index, width);
	uint64_t item = cursor_uint(&c, width);
	return c.overrun ? UINT64_MAX : item;
}

const char *dwarf_string(const struct dwarf_unit *unit, struct dwarf_value value)
{
	const struct dwarf_file *file = unit->file;
	switch (value.form) {
	case DW_FORM_string:
		return value.string;
	case DW_FORM_line_strp:
		return bytes_string_at(file->sections[DEBUG_LINE_STR], value.number);
	case DW_FORM_strp:
		break;
	case DW_FORM_strp_sup:
	case DW_FORM_GNU_strp_alt:
		file = file->supplement;
		break;
	case DW_FORM_strx:
	case DW_FORM_strx1:
	case DW_FORM_strx2:
	case DW_FORM_strx3:
	case DW_FORM_strx4:
	case DW_FORM_GNU_str_index:
		value.number = dwarf_table_item(file, DEBUG_STR_OFFSETS, unit->str_offsets_base,
						value.number, unit->format.offset_size);
		break;
	default:
		return NULL;
	}
	return file ? bytes_string_at(file->sections[DEBUG_STR], value.number) : NULL;
}

const char *dwarf_entry_string(const struct dwarf_unit *unit, const struct dwarf_entry *entry,
			       enum dwarf_field field)
{
	return dwarf_entry_has(entry, field) ? dwarf_string(unit, entry->fields[field]) : NULL;
}

bool dwarf_is_address(struct dwarf_value value)
{
	return value.form == DW_FORM_addr || value.form == DW_FORM_addrx ||
	       value.form == DW_FORM_GNU_addr_index ||
	       (value.form >= DW_FORM_addrx1 && value.form <= DW_FORM_addrx4);
}

uint64_t dwarf_indexed_address(const struct dwarf_unit *unit, uint64_t index)
{
	const struct dwarf_unit *linked = unit->skeleton ?: unit;
	uint64_t address = dwarf_table_item(linked->file, DEBUG_ADDR, linked->addr_base, index,
					    linked->format.address_size);
	return address == UINT64_MAX ? 0 : address;
}

uint64_t dwarf_address(const struct dwarf_unit *unit, struct dwarf_value value)
{
	return value.form == DW_FORM_addr ? value.number
					  : dwarf_indexed_address(unit, value.number);
}

// The unit that holds the entry to which VALUE refers, or NULL.
static struct dwarf_unit *follow(struct dwarf_unit *unit, struct dwarf_value value,
				 uint64_t *offset)
{
	*offset = value.number;
	switch (value.form) {
	case DW_FORM_ref1:
	case DW_FORM_ref2:
	case DW_FORM_ref4:
	case DW_FORM_ref8:
	case DW_FORM_ref_udata:
		*offset += unit->offset;
		return unit;
	case DW_FORM_ref_addr:
		return dwarf_file_unit_at(unit->file, *offset);
	case DW_FORM_ref_sup4:
	case DW_FORM_ref_sup8:
	case DW_FORM_GNU_ref_alt:
		return unit->file->supplement ? dwarf_file_unit_at(unit->file->supplement, *offset)
					      : NULL;
	default:
		return NULL;
	}
}

struct pm_error *dwarf_describe_function(struct dwarf_unit *unit, uint64_t offset,
					 struct dwarf_function *ret)
{
	*ret = (struct dwarf_function){0};
	const char *linkage_name = NULL;
	for (int i = 0; unit && i < MOST_REFERENCES && !(linkage_name && ret->line); i++) {
		struct dwarf_entry entry;
		TRY(dwarf_unit_open(unit));
		dwarf_entry_at(unit, offset, &entry);
		linkage_name = linkage_name ?: dwarf_entry_string(unit, &entry, FIELD_LINKAGE_NAME);
		ret->name = ret->name ?: dwarf_entry_string(unit, &entry, FIELD_NAME);
		ret->line = ret->line ?: dwarf_entry_number(&entry, FIELD_DECL_LINE);
		unit = dwarf_entry_has(&entry, FIELD_ORIGIN)
			       ? follow(unit, entry.fields[FIELD_ORIGIN], &offset)
			       : NULL;
	}
	ret->name = linkage_name ?: ret->name;
	return NULL;
}
