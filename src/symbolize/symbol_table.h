// Symbols by address, wherever they came from. Add them all, finish the table, then look up.
// All zeros is an empty table.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "symbolize/range_map.h"

// Of the aliases at one address, the highest rank names the code.
enum symbol_rank {
	RANK_GLOBAL = 1,
	RANK_NOT_WEAK = 2,
	RANK_FUNCTION = 4,
	RANK_SIZED = 8,
};

struct symbol {
	uint64_t start;
	// Without RANK_SIZED, the furthest it may reach; finishing stops it at the next symbol.
	uint64_t end;
	const char *name; // NULL for what is not code, and only ends the symbol before it
	uint8_t rank;
	bool is_label;	 // names nothing if it lies within a sized symbol
	bool is_settled; // it is the chosen one of its aliases
};

struct symbol_table {
	VEC(struct symbol) symbols; // once finished, sorted by start
	// Of sizeless aliases of one rank, perf takes the last one listed.
	bool prefers_last_alias;
	struct range_map map;
	struct arena names;
};

// SYMBOL's name becomes a copy of NAME.
MUST_CHECK bool symbol_table_add_copy(struct symbol_table *table, struct symbol symbol,
				      struct text name);

MUST_CHECK bool symbol_table_finish(struct symbol_table *table);

// The same for a log in which a later entry replaces what it overlaps. All entries have sizes.
MUST_CHECK bool symbol_table_finish_log(struct symbol_table *table);

// Gives the innermost symbol that holds ADDRESS, or NULL.
struct pm_error *symbol_table_find(struct symbol_table *table, uint64_t address,
				   const struct symbol **ret);

void symbol_table_deinit(struct symbol_table *table);

// A limit for a symbol that has neither a size nor a section.
static inline uint64_t symbol_default_end(uint64_t start)
{
	return saturating_add(start, 1 << 20);
}
