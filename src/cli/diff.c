#include "cli/invocation.h"

static int run(int argc, char **argv)
{
	return console_finish(&(struct console){0},
			      error_new(PM_ERROR_UNSUPPORTED, "diff is not written yet"));
}

const struct command diff_command = {"diff", "", "not written yet", "", 0, run};
