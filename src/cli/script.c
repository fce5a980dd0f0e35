#include "cli/invocation.h"
#include "output/formats.h"

static int run(int argc, char **argv)
{
	const char *path = "-";
	bool json = false;
	struct output_options options = {0};
	const struct flag flags[] = {
		{"output", 'o', "FILE", "write here, not to standard output", .string = &path},
		{"show-pid", 0, NULL, "print pid/tid, as perf's -F +pid does",
		 .on = &options.show_pid},
		{"ns", 0, NULL, "print times to the nanosecond", .on = &options.nanoseconds},
		{"json", 0, NULL, "an object a line, with files and lines", .on = &json},
		{0},
	};
	AUTO(invocation_deinit) struct invocation invocation = {0};
	int status = invocation_parse(&invocation, &script_command, flags, argc, argv);
	if (status != STATUS_CONTINUE)
		return status;
	invocation.job.names.need_lines = json;
	const struct output_format *format =
		json ? &script_json_output_format : &script_output_format;
	struct pm_error *error = invocation_take_inputs(&invocation, true);
	if (!error)
		error = invocation_convert(&invocation, format, &options, path);
	return console_finish(&invocation.console, error);
}

const struct command script_command = {
	"script",
	"[INPUT]",
	"every sample, in the layout of perf script",
	"  profmill script perf.data | less\n"
	"  profmill script --no-inline --time 120.5,121\n",
	OPTIONS_ALL,
	run,
};
