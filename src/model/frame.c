#include "model/frame.h"

static const struct {
	const char *name, *description;
} ends[END_COUNT] = {
	[END_UNKNOWN] = {"end-of-chain", "the recorded chain ended"},
	[END_WHOLE] = {"whole", "the stack is whole"},
	[END_NO_CALL_GRAPH] = {"no-call-graph", "no call graph was recorded"},
	[END_CUT] = {"cut-in-input", "the input marks them as cut"},
	[END_COPY_TOO_SMALL] = {"stack-copy-too-small", "the stack copy ended"},
	[END_DEPTH_LIMIT] = {"depth-limit", "the depth limit was reached"},
	[END_NO_UNWIND_INFO] = {"no-unwind-info", "code has no unwind information"},
	[END_MISSING_BINARY] = {"missing-binary", "a binary is missing"},
	[END_BUILD_ID_MISMATCH] = {"build-id-mismatch", "a binary is another build"},
	[END_UNMAPPED] = {"unmapped-code", "an address lies in no mapping"},
	[END_BAD_FRAME] = {"bad-frame", "a frame made no sense"},
	[END_NO_USER_STACK] = {"no-user-stack", "the user stack was not recorded"},
};

const char *stack_end_describe(enum stack_end end)
{
	return ends[end].description;
}

const char *stack_end_name(enum stack_end end)
{
	return ends[end].name;
}
