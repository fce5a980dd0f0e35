// The functions of one unit, and the calls inlined into them, by address.
#pragma once

#include "symbolize/dwarf/entry.h"
#include "symbolize/range_map.h"
#include "symbolize/symbol_table.h"

struct scope {
	uint64_t entry_offset;
	uint32_t caller; // the scope that it is inlined into; NO_ID for a function
	uint32_t depth;	 // 0 for a function
	uint32_t call_file, call_line;
};

// What tells the code that does start at address 0, as in firmware, from all that was discarded.
struct first_function {
	uint64_t end; // 0 if the unit has no such function
	uint32_t line;
};

struct scope_index {
	VEC(struct scope) scopes;
	struct range_map map; // to the innermost scope
	struct first_function at_zero;
	bool has_functions; // counting those that were discarded
};

// ELF says which addresses are code. AT_ZERO is the symbol that starts at address 0, if the unit
// may hold it. Without one, threads may index different units at once.
struct pm_error *scope_index_build(struct scope_index *index, struct dwarf_unit *unit,
				   const struct elf_file *elf, const struct symbol *at_zero);

void scope_index_deinit(struct scope_index *index);
