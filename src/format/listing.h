// The lines of a disassembly, as `objdump -d` and llvm-objdump write it.
#pragma once

#include "base/text.h"

enum listing_line_kind {
	LISTING_OTHER,
	LISTING_LABEL,	 // "HEX <NAME>:", which opens a function
	LISTING_ADDRESS, // "HEX:\t...", an instruction or the rest of its bytes
	LISTING_SECTION,
};

struct listing_line {
	enum listing_line_kind kind;
	uint64_t address;
	struct text text; // a label's name, or all that follows an address
};

struct listing_line listing_line_parse(struct text line);

// An address line's TEXT without the instruction's bytes. Empty if it has only bytes.
struct text listing_instruction(struct text text);

// Follows a listing's functions. Each reaches from its label to its last address line, inclusive.
struct listing_function {
	uint64_t low, high;
	bool is_open, has_code;
};

// Says whether LINE ends a function, and then gives it in ENDED. The end of the listing counts as a
// section.
bool listing_function_step(struct listing_function *present, const struct listing_line *line,
			   struct listing_function *ended);
