// Debugging information entries, of which only the attributes that name and place code are kept.
#pragma once

#include "base/sort.h"
#include "symbolize/dwarf/unit.h"

enum dwarf_field {
	FIELD_NAME,
	FIELD_LINKAGE_NAME,
	FIELD_ORIGIN, // the abstract instance, or else the declaration
	FIELD_LOW_PC,
	FIELD_HIGH_PC,
	FIELD_RANGES,
	FIELD_CALL_FILE,
	FIELD_CALL_LINE,
	FIELD_DECL_LINE,
	FIELD_LINE_PROGRAM,
	FIELD_DIRECTORY,
	FIELD_SPLIT_NAME,
	FIELD_SPLIT_ID,
	FIELD_STR_OFFSETS_BASE,
	FIELD_ADDR_BASE,
	FIELD_RNGLISTS_BASE,
	FIELD_SPLIT_RANGES_BASE,
	FIELD_COUNT,
};

// As stored. What it stands for depends on its form, and may lie in another section.
struct dwarf_value {
	uint64_t form;
	union {
		uint64_t number;
		const char *string; // for DW_FORM_string
	};
};

struct dwarf_entry {
	uint32_t present; // a bit for each field
	struct dwarf_value fields[FIELD_COUNT];
};

// In bytes, or -1 if that varies.
int dwarf_form_size(uint64_t form, struct dwarf_format format);

// An unknown form fails the cursor.
struct dwarf_value dwarf_read_value(struct cursor *c, uint64_t form, struct dwarf_format format);

// A cursor from OFFSET of DEBUG_INFO to the end of UNIT.
struct cursor dwarf_unit_cursor(const struct dwarf_unit *unit, uint64_t offset);

// Reads the code that starts an entry. Gives NULL where a list of children ends; also, with the
// cursor failed, for a code that is not defined.
static inline const struct abbreviation *dwarf_entry_start(const struct dwarf_unit *unit,
							   struct cursor *c)
{
	__auto_type table = &unit->abbreviations->by_code;
	uint64_t code = cursor_uleb(c);
	if (!code)
		return NULL;
	if (LIKELY(code <= table->count && table->at[code - 1].code == code))
		return &table->at[code - 1];
	size_t count = vec_count_up_to(table, code);
	if (count && table->at[count - 1].code == code)
		return &table->at[count - 1];
	cursor_fail(c);
	return NULL;
}

// One of these two follows dwarf_entry_start.
void dwarf_entry_read(const struct dwarf_unit *unit, const struct abbreviation *abbreviation,
		      struct cursor *c, struct dwarf_entry *ret);
void dwarf_entry_skip(const struct dwarf_unit *unit, const struct abbreviation *abbreviation,
		      struct cursor *c);

// An entry that cannot be read has no fields.
void dwarf_entry_at(const struct dwarf_unit *unit, uint64_t offset, struct dwarf_entry *ret);

static inline bool dwarf_entry_has(const struct dwarf_entry *entry, enum dwarf_field field)
{
	return entry->present >> field & 1;
}

// 0 if the field is absent.
static inline uint64_t dwarf_entry_number(const struct dwarf_entry *entry, enum dwarf_field field)
{
	return dwarf_entry_has(entry, field) ? entry->fields[field].number : 0;
}

// These give NULL if there is no such string.
const char *dwarf_string(const struct dwarf_unit *unit, struct dwarf_value value);
const char *dwarf_entry_string(const struct dwarf_unit *unit, const struct dwarf_entry *entry,
			       enum dwarf_field field);

bool dwarf_is_address(struct dwarf_value value);

// These give 0, as for discarded code, if the index is out of range.
uint64_t dwarf_address(const struct dwarf_unit *unit, struct dwarf_value value);
uint64_t dwarf_indexed_address(const struct dwarf_unit *unit, uint64_t index);

// Item INDEX of the table of WIDTH-byte numbers at BASE, or UINT64_MAX.
uint64_t dwarf_table_item(const struct dwarf_file *file, enum dwarf_section section, uint64_t base,
			  uint64_t index, size_t width);

struct dwarf_function {
	const char *name; // the linkage name if there is one; NULL if there is no name at all
	uint32_t line;	  // where it is declared, or 0
};

// Describes the function whose entry is at OFFSET, from that entry and those it refers to. This
// may open other units.
struct pm_error *dwarf_describe_function(struct dwarf_unit *unit, uint64_t offset,
					 struct dwarf_function *ret);
