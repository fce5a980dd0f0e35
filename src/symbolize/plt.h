// Names for the stubs through which a file calls other files, as "name@plt".
//
// The order of stubs differs between linkers and options, so each is decoded to find the slot that
// it jumps through, and takes the name in that slot's relocation.
#pragma once

#include "object/elf_file.h"
#include "symbolize/symbol_table.h"

// Fills and finishes STUBS. FUNCTIONS are BINARY's own symbols, which name its indirect functions.
struct pm_error *plt_load(struct elf_file *binary, struct symbol_table *functions,
			  struct symbol_table *stubs);
