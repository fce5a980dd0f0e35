// Where a file's functions begin and end, from its symbol table, for code that has no CFI.
#pragma once

#include "object/elf_file.h"

struct function_extent {
	uint64_t start, size;
	bool is_thumb;
	bool ends_threads;  // its address is planted as the return address of a thread's first call
	uint8_t rule_flags; // for the few runtime functions that begin or change a stack
};

typedef VEC(struct function_extent) function_table;

// Reads the full symbol table of SYMBOLS, or else the dynamic one of BINARY.
struct pm_error *function_table_read(struct elf_file *binary, struct elf_file *symbols,
				     function_table *ret);

// The function that holds ADDRESS, or NULL.
const struct function_extent *function_table_find(const function_table *table, uint64_t address);
