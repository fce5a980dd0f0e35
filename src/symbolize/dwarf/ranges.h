// The addresses that an entry covers.
#pragma once

#include "symbolize/dwarf/entry.h"

struct dwarf_range {
	uint64_t start, end;
	// It counts from address 0, which is where linkers put code that they have discarded.
	bool is_from_zero;
};

typedef VEC(struct dwarf_range) dwarf_range_vec;

// Replaces the content of RET with ENTRY's ranges, leaving out empty ones.
MUST_CHECK bool dwarf_entry_ranges(const struct dwarf_unit *unit, const struct dwarf_entry *entry,
				   dwarf_range_vec *ret);
