// Stands in for three older tools, each with its own arguments and statuses.
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/invocation.h"
#include "compat/tools.h"

static int fail(struct console *console, int status, struct pm_error *error)
{
	console_say(console, "%s", error->message);
	pm_error_free(error);
	return status;
}

// What was written before an error is still wanted.
static int finish(struct console *console, struct writer *out, struct pm_error *error)
{
	struct pm_error *unwritten = writer_check(out, "standard output");
	if (!error)
		return console_finish(console, unwritten);
	pm_error_free(unwritten);
	return fail(console, STATUS_FAILED, error);
}

static int run_redox(struct console *console, struct writer *out, int argc, char **argv)
{
	if (argc < 5)
		return fail(
			console, STATUS_FAILED,
			error_new(
				PM_ERROR_ARGUMENT,
				"usage: redox-kprofiling SAMPLES SYMBOLS OPTIONS GHZ [USER_LIST]"));
	char *end;
	struct redox_job job = {argv[1], argv[2], argv[3], strtod(argv[4], &end), argv[5]};
	if (*end || !(job.ghz > 0) || isinf(job.ghz))
		return fail(console, STATUS_FAILED,
			    error_new(PM_ERROR_ARGUMENT, "GHZ must be a number above 0, not '%s'",
				      argv[4]));
	return finish(console, out,
		      compat_redox(&job, &(struct notes){console_listen, console}, out));
}

#define HARVEY_USAGE "usage: harvey-profile -kernel FILE -profile FILE [-d]"

// Go's conventions: one dash or two, and a value after a blank or an equals sign.
static bool parse_harvey(int argc, char **argv, struct harvey_job *job, bool *debug)
{
	for (int i = 1; i < argc && argv[i][0] == '-' && strcmp(argv[i], "--") != 0; i++) {
		struct text value = text_of(argv[i] + 1 + (argv[i][1] == '-')),
			    name = text_take_until(&value, '=');
		bool has_value = strchr(argv[i], '=');
		const char **target = text_is(name, "kernel")	 ? &job->kernel
				      : text_is(name, "profile") ? &job->trace
								 : NULL;
		if (text_is(name, "d"))
			*debug = !has_value || (value.length && strchr("1tT", value.at[0]));
		else if (!target || (!has_value && ++i == argc))
			return false;
		else
			*target = has_value ? value.at : argv[i];
	}
	return true;
}

static int run_harvey(struct console *console, struct writer *out, int argc, char **argv)
{
	AUTO(writer_deinit) struct writer headers = {.to_descriptor = true, .fd = STDERR_FILENO};
	struct harvey_job job = {0};
	bool debug = false;
	if (!parse_harvey(argc, argv, &job, &debug))
		return fail(console, STATUS_USAGE, error_new(PM_ERROR_ARGUMENT, HARVEY_USAGE));
	if (!job.kernel || !job.trace)
		return fail(console, STATUS_FAILED, error_new(PM_ERROR_ARGUMENT, HARVEY_USAGE));
	job.headers = debug ? &headers : NULL;
	struct pm_error *error = compat_harvey(&job, &(struct notes){console_listen, console}, out);
	writer_flush(&headers);
	return finish(console, out, error);
}

static struct pm_error *parse_nacl(int argc, char **argv, struct nacl_job *job, const char **output)
{
	static const struct option options[] = {
		{"oprofilelog", required_argument, NULL, 'l'},
		{"assembly", required_argument, NULL, 's'},
		{"memmap", required_argument, NULL, 'm'},
		{"output", required_argument, NULL, 'o'},
		{"untrusted_base", required_argument, NULL, 'b'},
		{0},
	};
	const char *base = NULL,
		   **targets[] = {&job->report, &job->listing, &job->loader_log, &base, output};
	const char *letters = "lsmbo";
	bool is_understood = true;
	for (int letter; (letter = getopt_long(argc, argv, "l:s:m:b:o:f", options, NULL)) > 0;) {
		if (strchr(letters, letter))
			*targets[strchr(letters, letter) - letters] = optarg;
		job->filters |= letter == 'f';
		is_understood &= letter != '?';
	}
	if (!is_understood || !job->report || !job->listing || !base == !job->loader_log)
		return error_new(PM_ERROR_ARGUMENT, "usage: nacl-oprofile -l REPORT -s LISTING (-m "
						    "LOG | -b BASE) [-o FILE] [-f]");
	if (base && !text_to_address(text_of(base), &job->base))
		return error_new(PM_ERROR_ARGUMENT, "-b wants a hex address, not '%s'", base);
	return NULL;
}

// The table comes first, but is known only once the listing has been read.
static struct pm_error *write_nacl_together(const struct nacl_job *job, const struct notes *notes,
					    struct writer *out)
{
	AUTO(close_descriptor) int fd = -1;
	TRY(file_create_scratch(&fd));
	AUTO(writer_deinit) struct writer listing = {.to_descriptor = true, .fd = fd};
	AUTO(writer_deinit) struct writer table = {0};
	TRY(compat_nacl(job, notes, &table, &listing));
	TRY(writer_check(&listing, "a scratch file"));
	TRY(writer_check(&table, "the table"));
	write_text(out, writer_text(&table));
	char block[1 << 16];
	ssize_t size;
	for (off_t at = 0; !out->failure && (size = pread(fd, block, sizeof(block), at));
	     at += size) {
		if (size < 0)
			return error_system("cannot read a scratch file");
		write_bytes(out, block, size);
	}
	return NULL;
}

static struct pm_error *write_nacl(struct console *console, struct writer *out, int argc,
				   char **argv)
{
	const struct notes notes = {console_listen, console};
	struct nacl_job job = {0};
	const char *output = NULL;
	TRY(parse_nacl(argc, argv, &job, &output));
	if (!output || strcmp(output, "-") == 0)
		return write_nacl_together(&job, &notes, out);
	const char *inputs[] = {job.report, job.listing, job.loader_log};
	struct job_options options = {.inputs = {inputs, job.loader_log ? 3 : 2}};
	OWNED(destination_close) struct destination *listing = NULL;
	TRY(job_open_destination(&options, output, 0, &listing));
	TRY(compat_nacl(&job, &notes, out, &listing->writer));
	return destination_publish(listing);
}

static int run_nacl(struct console *console, struct writer *out, int argc, char **argv)
{
	return finish(console, out, write_nacl(console, out, argc, argv));
}

static const struct tool {
	const char *name, *original_name;
	int (*run)(struct console *console, struct writer *out, int argc, char **argv);
} tools[] = {
	{"redox-kprofiling", "redox-kprofiling", run_redox},
	{"harvey-profile", "profile", run_harvey},
	{"nacl-oprofile", "process_oprofile_x86_64.py", run_nacl},
};

static const struct tool *find_tool(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(tools); i++) {
		if (strcmp(name, tools[i].name) == 0 || strcmp(name, tools[i].original_name) == 0)
			return &tools[i];
	}
	return NULL;
}

bool compat_is_tool(const char *name)
{
	return find_tool(name);
}

static bool is_help(const char *word)
{
	return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static int run(int argc, char **argv)
{
	struct console console = {0};
	if ((argc == 2 || argc == 3) && is_help(argv[argc - 1])) {
		printf("usage: profmill compat %s\n\nThe arguments and output of an older tool, "
		       "with its defects corrected. A link to\n"
		       "profmill that has the tool's name acts the same.\n\nExamples:\n%s",
		       compat_command.operands, compat_command.examples);
		return STATUS_DONE;
	}
	const struct tool *tool = argc > 1 ? find_tool(argv[1]) : NULL;
	if (!tool)
		return console_finish(&console, error_new(PM_ERROR_ARGUMENT,
							  "compat wants a tool: redox-kprofiling, "
							  "harvey-profile or nacl-oprofile"));
	AUTO(writer_deinit) struct writer out = {.to_descriptor = true, .fd = STDOUT_FILENO};
	return tool->run(&console, &out, argc - 1, argv + 1);
}

const struct command compat_command = {
	"compat",
	"TOOL ARGUMENT...",
	"stand in for redox-kprofiling, harvey-profile or nacl-oprofile",
	"  profmill compat redox-kprofiling kprof.txt syms.txt _ 3.4\n"
	"  profmill compat harvey-profile -kernel harvey -profile trace\n"
	"  profmill compat nacl-oprofile -l opreport.txt -s app.dis -m sel_ldr.log\n",
	0,
	run,
};
