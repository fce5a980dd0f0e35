// The sections of one DWARF file, and the units in them.
//
// Damage is never an error here: it ends the reading of a unit, and sets is_damaged.
#pragma once

#include <stdatomic.h>

#include "base/hash.h"
#include "object/elf_file.h"

enum dwarf_section {
	DEBUG_INFO,
	DEBUG_ABBREV,
	DEBUG_STR,
	DEBUG_STR_OFFSETS,
	DEBUG_RNGLISTS,
	// Split files have only those above.
	DEBUG_LINE,
	DEBUG_LINE_STR,
	DEBUG_ADDR,
	DEBUG_RANGES,
	DEBUG_SECTION_COUNT,
};

// The sizes of the values in a unit or a line program.
struct dwarf_format {
	uint16_t version;
	uint8_t address_size, offset_size;
};

struct abbreviation {
	uint64_t code;
	const uint8_t *specs; // its attributes and forms, checked to lie within the section
	int32_t fixed_size;   // of all its values, or -1 if that varies
	uint16_t tag;
	bool has_children;
	bool has_addresses;
};

struct abbreviation_table {
	VEC(struct abbreviation) by_code;
};

struct dwarf_unit {
	uint64_t offset, root_offset, end; // in DEBUG_INFO
	struct dwarf_file *file;
	struct dwarf_format format;
	uint8_t type; // DW_UT_*
	uint64_t abbreviations_offset;
	uint64_t split_id; // shared by a skeleton and its split unit

	// Set by dwarf_unit_open.
	const struct abbreviation_table *abbreviations;
	const struct dwarf_unit *skeleton; // set beforehand, for a split unit
	uint64_t base_address;
	uint64_t str_offsets_base, addr_base, rnglists_base, split_ranges_base;
};

struct dwarf_file {
	struct bytes sections[DEBUG_SECTION_COUNT];
	bool swap;
	struct dwarf_file *supplement; // borrowed; may be NULL
	VEC(struct dwarf_unit) units;
	VEC(struct abbreviation_table *) tables;
	struct id_map table_index;
	atomic_int_least64_t allowance; // see dwarf_file_spend
	atomic_bool is_damaged;
};

// NULL if ELF lacks it.
const struct elf_section *dwarf_section_in(const struct elf_file *elf, enum dwarf_section section,
					   bool is_split);

// Fills in FILE's sections. Gives PM_ERROR_BAD_DATA if one cannot be inflated.
struct pm_error *dwarf_file_map(struct dwarf_file *file, struct elf_file *elf, bool is_split);

// Reads the header of every unit, once the sections are known.
struct pm_error *dwarf_file_list_units(struct dwarf_file *file);

void dwarf_file_deinit(struct dwarf_file *file);

// Any number of entries may point at one long table, which a crafted file can use to make the work
// quadratic. So readers of tables pay for the BYTES they read, and stop when this gives false.
bool dwarf_file_spend(struct dwarf_file *file, uint64_t bytes);

// The unit that holds OFFSET of DEBUG_INFO, or NULL.
struct dwarf_unit *dwarf_file_unit_at(const struct dwarf_file *file, uint64_t offset);

// Makes the unit's entries readable. One thread at a time may open units of a file.
struct pm_error *dwarf_unit_open(struct dwarf_unit *unit);

// Steps over something that starts with its length, and gives a cursor over its content.
struct cursor dwarf_read_extent(struct cursor *c, uint8_t *offset_size);
