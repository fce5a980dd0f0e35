#include "cli/invocation.h"
#include "output/formats.h"

static int run(int argc, char **argv)
{
	const char *path = "-";
	struct output_options options = {0};
	const struct flag flags[] = {
		{"output", 'o', "FILE", "write here, not to standard output", .string = &path},
		{"marks", 0, NULL, "mark kernel, inlined, JIT and repaired frames",
		 .on = &options.marks},
		{0},
	};
	AUTO(invocation_deinit) struct invocation invocation = {0};
	int status = invocation_parse(&invocation, &fold_command, flags, argc, argv);
	if (status != STATUS_CONTINUE)
		return status;
	struct pm_error *error = invocation_take_inputs(&invocation, false);
	if (!error)
		error = invocation_convert(&invocation, &folded_output_format, &options, path);
	return console_finish(&invocation.console, error);
}

const struct command fold_command = {
	"fold",
	"[INPUT...]",
	"folded stacks, root first and sorted",
	"  profmill fold perf.data > app.folded\n"
	"  profmill fold --weight samples --focus '^parse' a.data b.data\n",
	OPTIONS_ALL,
	run,
};
