#include "model/frame.h"

const char *stack_end_describe(enum stack_end end)
{
	static const char *const descriptions[END_COUNT] = {
		[END_UNKNOWN] = "the recorded chain ended",
		[END_WHOLE] = "the stack is whole",
		[END_NO_CALL_GRAPH] = "no call graph was recorded",
		[END_CUT] = "the input marks them as cut",
		[END_COPY_TOO_SMALL] = "the stack copy ended",
		[END_DEPTH_LIMIT] = "the depth limit was reached",
		[END_NO_UNWIND_INFO] = "code has no unwind information",
		[END_MISSING_BINARY] = "a binary is missing",
		[END_BUILD_ID_MISMATCH] = "a binary is another build",
		[END_UNMAPPED] = "an address lies in no mapping",
		[END_BAD_FRAME] = "a frame made no sense",
		[END_NO_USER_STACK] = "the user stack was not recorded",
	};
	return descriptions[end];
}
