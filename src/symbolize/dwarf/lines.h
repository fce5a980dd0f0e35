// One unit's line program, run once and kept as sorted rows.
#pragma once

#include "base/writer.h"
#include "symbolize/dwarf/scopes.h"

struct source_file {
	const char *root;      // where the compiler ran, or NULL
	const char *directory; // may be NULL
	const char *name;
};

struct line_row {
	uint64_t address;
	uint32_t file, line;
};

struct line_sequence {
	uint64_t start, end;
	size_t first_row, row_count;
};

struct line_table {
	VEC(struct source_file) files; // by the numbers that the unit uses
	VEC(struct line_row) rows;
	VEC(struct line_sequence) sequences; // sorted
};

// Leaves out the sequences of discarded code: those that ELF has no code for, and all at address 0
// but that of AT_ZERO. Threads may read different tables at once.
struct pm_error *line_table_read(struct line_table *table, const struct dwarf_unit *unit,
				 const struct elf_file *elf, struct first_function at_zero);

// These give NULL if there is none.
const struct line_row *line_table_find(const struct line_table *table, uint64_t address);
const struct source_file *line_table_file(const struct line_table *table, uint32_t number);

void line_table_deinit(struct line_table *table);

void write_source_path(struct writer *out, const struct source_file *file);
