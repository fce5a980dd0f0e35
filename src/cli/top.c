#include "output/top.h"

#include "cli/invocation.h"

enum {
	DEFAULT_ROWS = 25,
	DEFAULT_TREE_ROWS = 50,
};

static struct pm_error *parse_key(const char *name, struct top_options *options)
{
	static const char *const keys[] = {
		[RANK_BY_FUNCTION] = "function", [RANK_BY_MODULE] = "module",
		[RANK_BY_LINE] = "line",	 [RANK_BY_THREAD] = "thread",
		[RANK_BY_CPU] = "cpu",
	};
	size_t key = 0;
	while (key < ARRAY_SIZE(keys) && strcmp(keys[key], name) != 0)
		key++;
	if (key == ARRAY_SIZE(keys))
		return error_new(PM_ERROR_ARGUMENT,
				 "--by wants function, module, line, thread or cpu, not '%s'",
				 name);
	if (key != RANK_BY_FUNCTION && (options->as_tree || options->callers_of))
		return error_new(PM_ERROR_ARGUMENT,
				 "--tree and --callers show functions, not --by %s", name);
	options->key = key;
	return NULL;
}

static struct pm_error *rank(struct invocation *invocation, struct top_options *options,
			     const char *key, const char *path)
{
	OWNED(job_destroy) struct job *job = NULL;
	OWNED(destination_close) struct destination *destination = NULL;
	TRY(parse_key(key, options));
	if (options->most_rows == UINT64_MAX)
		options->most_rows = options->json	? 0
				     : options->as_tree ? DEFAULT_TREE_ROWS
							: DEFAULT_ROWS;
	options->colour = strcmp(path, "-") == 0 && console_wants_colour();
	options->columns = strcmp(path, "-") == 0 ? console_columns() : 0;
	invocation->job.keeps_cpus = options->key == RANK_BY_CPU;
	invocation->job.names.need_lines = options->key == RANK_BY_LINE;
	TRY(invocation_take_inputs(invocation, false));
	TRY(job_open_destination(&invocation->job, path, 0, &destination));
	TRY(job_create(&invocation->job, &job));
	TRY(job_run(job));
	console_clear_progress(&invocation->console);
	TRY(top_write(&job->summary, options, &destination->writer));
	return destination_publish(destination);
}

static int run(int argc, char **argv)
{
	const char *path = "-", *key = "function";
	struct top_options options = {.most_rows = UINT64_MAX};
	const struct flag flags[] = {
		{"by", 0, "KEY", "function (default), module, line, thread or cpu", .string = &key},
		{"callers", 0, "FUNCTION", "who calls it, and for how much",
		 .string = &options.callers_of},
		{"tree", 0, NULL, "the call tree, or with --callers that of the callers",
		 .on = &options.as_tree},
		{"rows", 'n', "N", "show N rows; 0, and the default with --json, is all",
		 .number = &options.most_rows},
		{"json", 0, NULL, "write JSON", .on = &options.json},
		{"output", 'o', "FILE", "write here, not to standard output", .string = &path},
		{0},
	};
	AUTO(invocation_deinit) struct invocation invocation = {0};
	int status = invocation_parse(&invocation, &top_command, flags, argc, argv);
	if (status != STATUS_CONTINUE)
		return status;
	return console_finish(&invocation.console, rank(&invocation, &options, key, path));
}

const struct command top_command = {
	"top",
	"[INPUT...]",
	"the hottest functions, with self and total cost",
	"  profmill top -n 10\n"
	"  profmill top --callers malloc perf.data\n",
	OPTIONS_ALL,
	run,
};
