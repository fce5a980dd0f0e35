// The entries of an ELF symbol table, as they are stored.
#pragma once

#include "object/elf_file.h"

struct elf_symbol {
	const char *name;
	uint64_t value, size;  // the value as stored, so with any Thumb bit
	uint8_t type, binding; // STT_*, STB_*
	uint32_t section;      // an index into sections, or SHN_UNDEF, SHN_ABS, ...
};

typedef VEC(struct elf_symbol) elf_symbol_vec;

// Appends the entries of the SHT_SYMTAB or SHT_DYNSYM section, in table order.
struct pm_error *elf_file_read_symbols(struct elf_file *elf, uint32_t section_type,
				       elf_symbol_vec *ret);
