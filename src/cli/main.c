#include <malloc.h>
#include <stdio.h>

#include "cli/command.h"
#include "cli/console.h"
#include "cli/flags.h"
#include "cli/signals.h"

static const struct command *const commands[] = {
	&flame_command,	   &top_command,       &fold_command,	&script_command, &export_command,
	&annotate_command, &diff_command,      &doctor_command, &info_command,	 &events_command,
	&sample_command,   &backtrace_command, &compat_command,
};

static void print_overview(FILE *to)
{
	fputs("usage: profmill COMMAND [OPTION...] [INPUT...]\n\n"
	      "Turns CPU samples into named call stacks, flame graphs, tables and diffs.\n\n"
	      "Example:\n"
	      "  perf record --call-graph dwarf -- ./app && profmill flame\n\n"
	      "Commands:\n",
	      to);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(to, "  %-11s%s\n", commands[i]->name, commands[i]->summary);
	fputs("\n`profmill COMMAND --help` has each one's options; --version gives the version.\n",
	      to);
}

static int run_command(int argc, char **argv)
{
	struct suggestion suggestion = {argv[0]};
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (strcmp(commands[i]->name, argv[0]) == 0)
			return commands[i]->run(argc, argv);
		suggestion_consider(&suggestion, commands[i]->name);
	}
	struct pm_error *error =
		suggestion.best
			? error_new(PM_ERROR_ARGUMENT, "unknown command %s; did you mean %s?",
				    argv[0], suggestion.best)
			: error_new(PM_ERROR_ARGUMENT, "unknown command %s; --help lists them",
				    argv[0]);
	return console_finish(&(struct console){0}, error);
}

static int run_as_tool(const char *tool, int argc, char **argv)
{
	AUTO_FREE char **words = calloc(argc + 2, sizeof(*words));
	if (!words)
		return console_finish(&(struct console){0}, error_no_memory());
	words[0] = "compat";
	words[1] = (char *)tool;
	memcpy(words + 2, argv + 1, (argc - 1) * sizeof(*words));
	return compat_command.run(argc + 1, words);
}

static int dispatch(int argc, char **argv)
{
	if (argc && compat_is_tool(basename(argv[0])))
		return run_as_tool(basename(argv[0]), argc, argv);
	if (argc < 2) {
		print_overview(stderr);
		return STATUS_USAGE;
	}
	if (strcmp(argv[1], "--version") == 0) {
		printf("profmill %s\n", pm_version());
		return STATUS_DONE;
	}
	if (strcmp(argv[1], "help") != 0 && strcmp(argv[1], "--help") != 0 &&
	    strcmp(argv[1], "-h") != 0)
		return run_command(argc - 1, argv + 1);
	if (argc > 2)
		return run_command(2, (char *[]){argv[2], "--help", NULL});
	print_overview(stdout);
	return STATUS_DONE;
}

int main(int argc, char **argv)
{
#ifdef M_MMAP_THRESHOLD
	// Left to itself, glibc comes to keep large tables in the heap, and their memory once they
	// have grown.
	mallopt(M_MMAP_THRESHOLD, 1 << 20);
#endif
	signals_install();
	int status = dispatch(argc, argv);
	if (fflush(stdout) != 0)
		return console_finish(&(struct console){0},
				      error_system("cannot write standard output"));
	return status;
}
