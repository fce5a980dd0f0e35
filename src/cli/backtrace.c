#include "cli/invocation.h"

static int run(int argc, char **argv)
{
	return console_finish(&(struct console){0},
			      error_new(PM_ERROR_UNSUPPORTED, "backtrace is not written yet"));
}

const struct command backtrace_command = {"backtrace", "", "not written yet", "", 0, run};
