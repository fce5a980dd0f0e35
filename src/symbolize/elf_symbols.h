// The code symbols of ELF files, at link-time addresses.
#pragma once

#include "object/elf_file.h"
#include "symbolize/symbol_table.h"

// Fills and finishes TABLE, whose names may point into both files. DEBUG may be BINARY, and BINARY
// may be NULL. IS_COMPLETE says whether there was more than the exported symbols to read.
struct pm_error *elf_symbols_load(struct elf_file *binary, struct elf_file *debug,
				  struct symbol_table *table, bool *is_complete);

// Whether an assembler made NAME for its own use: a mapping symbol or a local label.
bool is_assembler_symbol(struct text name);
