#include "cli/invocation.h"

static int run(int argc, char **argv)
{
	return console_finish(&(struct console){0},
			      error_new(PM_ERROR_UNSUPPORTED, "compat is not written yet"));
}

const struct command compat_command = {"compat", "", "not written yet", "", 0, run};

bool compat_is_tool(const char *name)
{
	return false;
}
