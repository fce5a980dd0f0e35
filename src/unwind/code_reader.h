// Reads a function's frame off its instructions, where tables are missing or leave gaps: exidx
// and older clang's CFI describe neither prologues nor epilogues.
#pragma once

#include "unwind/rule.h"

struct function_code {
	const struct arch *arch;
	instruction_decoder *decode;
	struct bytes bytes; // from its first instruction to its end
};

enum code_place {
	PLACE_UNKNOWN,
	PLACE_PROLOGUE, // no jump or call lay on the way
	PLACE_BODY,
	PLACE_EXIT, // the frame was built, and has been released
};

// Follows control from the function's start to the instruction that holds OFFSET.
enum code_place read_prologue(const struct function_code *code, size_t offset, struct draft *ret);

// Gives false unless the instructions from OFFSET on lead straight out of the function.
bool read_epilogue(const struct function_code *code, size_t offset, struct draft *ret);
