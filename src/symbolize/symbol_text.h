// Symbol listings as nm and /proc/kallsyms write them:
//
//	ADDRESS [SIZE] TYPE NAME [\t[MODULE]]
//
// NAME may be demangled, and then holds blanks.
#pragma once

#include "base/lines.h"
#include "base/string_table.h"
#include "symbolize/symbol_table.h"

struct symbol_line {
	uint64_t address, size; // the size is 0 if none is given
	char type;		// nm's letter
	struct text name;
	struct text module; // kallsyms's tag without its brackets, or empty
};

enum symbol_line_kind {
	SYMBOL_LINE_ENTRY,
	SYMBOL_LINE_OTHER, // blank, an undefined symbol, or a heading that names a file
	SYMBOL_LINE_BAD,
};

enum symbol_line_kind symbol_line_parse(struct text line, struct symbol_line *ret);

// Gives the next entry, valid until the next call, and warns of bad lines. At the end of input,
// ret->name.at is NULL.
struct pm_error *symbol_lines_next(struct line_reader *lines, struct symbol_line *ret);

// A whole listing. All zeros is an empty one.
struct symbol_listing {
	struct symbol_table main;
	struct string_table module_names;
	VEC(struct symbol_table) modules; // the symbols with each tag
	bool has_addresses;	    // false if all are 0, as kallsyms shows them to most users
	uint64_t reference_address; // of the symbol asked for, or 0
};

// REFERENCE_SYMBOL is given for a Linux kernel, and NULL otherwise.
struct pm_error *symbol_listing_read(struct symbol_listing *listing, struct input *input,
				     const char *reference_symbol);

// NULL if the listing has no such module.
struct symbol_table *symbol_listing_module(struct symbol_listing *listing, struct text name);

void symbol_listing_deinit(struct symbol_listing *listing);
