// Frames before they have names, and the reasons for which a walk up a stack ends.
#pragma once

#include "base/vec.h"

enum frame_flags {
	FRAME_RETURN = 1,     // the address is a return address
	FRAME_UNWOUND = 2,    // found by our unwinder, not recorded in a call chain
	FRAME_KERNEL = 4,     // ran in kernel mode
	FRAME_REPAIRED = 8,   // inferred from other samples
	FRAME_MARKER = 16,    // no frame: the "[truncated]" that stands at a cut stack's root
	FRAME_ELSEWHERE = 32, // ran in a guest or hypervisor; only a raw frame has this
};

struct raw_frame {
	uint64_t pc; // at run time, without Thumb, window or signature bits
	// The stack pointer in its caller (DWARF's CFA), which tells one call from another; or 0.
	uint64_t cfa;
	uint8_t flags;
};

typedef VEC(struct raw_frame) raw_frame_vec;

// A return address lies just past its call, maybe in the next function, so look one byte back.
// An interrupted pc is exact and must stay as it is.
static inline uint64_t frame_lookup_address(uint64_t address, unsigned flags)
{
	return address - (flags & FRAME_RETURN ? 1 : 0);
}

// Exported perf.data files and the public API hold these numbers: only add to the end.
enum stack_end {
	END_UNKNOWN,	   // the source does not tell: a recorded call chain, or text
	END_WHOLE,	   // reached the thread's first function
	END_NO_CALL_GRAPH, // only the sampled address was recorded
	// From here on, the stack is known to be cut short.
	END_CUT,	       // the input says so, and not why
	END_COPY_TOO_SMALL,    // needed stack memory that was not copied or could not be read
	END_DEPTH_LIMIT,       // the recorder's or ours
	END_NO_UNWIND_INFO,    // the file has no rule for the address
	END_MISSING_BINARY,    // the file was not found
	END_BUILD_ID_MISMATCH, // the file found is another build
	END_UNMAPPED,	       // the address lies in no mapping
	END_BAD_FRAME,	       // a rule gave nonsense or needed a register that is not known
	END_NO_USER_STACK,     // the kernel part came without its user part
	END_COUNT,
};

static inline bool stack_is_cut(enum stack_end end)
{
	return end >= END_CUT;
}

// A few words, such as "the stack copy ended".
const char *stack_end_describe(enum stack_end end);

// For JSON, such as "stack-copy-too-small".
const char *stack_end_name(enum stack_end end);
