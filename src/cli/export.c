#include "cli/invocation.h"
#include "output/formats.h"

struct export
{
	string_vec paths;
	const char *format;
	struct output_options options;
};

static struct pm_error *export_all(struct invocation *invocation, const struct export *export)
{
	OWNED(job_destroy) struct job *job = NULL;
	if (!export->paths.count)
		return error_new(PM_ERROR_ARGUMENT,
				 "export needs -o FILE, such as -o profile.json.gz");
	TRY(invocation_take_inputs(invocation, false));
	TRY(job_create(&invocation->job, &job));
	TRY(invocation_add_outputs(job, &export->paths, export->format, &export->options));
	return job_run(job);
}

static int run(int argc, char **argv)
{
	struct export export = {0};
	const struct flag flags[] = {
		{"output", 'o', "FILE",
		 ".json[.gz] .pb.gz .data .folded .html .svg .txt (repeatable)",
		 .strings = &export.paths},
		{"to", 0, "FORMAT", "for -o -: firefox, pprof, perf, folded, html, svg or script",
		 .string = &export.format},
		{"title", 0, "TEXT", "the heading of a flame graph",
		 .string = &export.options.title},
		{"marks", 0, NULL, "mark kernel, inlined, JIT and repaired folded frames",
		 .on = &export.options.marks},
		{0},
	};
	AUTO(invocation_deinit) struct invocation invocation = {0};
	int status = invocation_parse(&invocation, &export_command, flags, argc, argv);
	if (status == STATUS_CONTINUE)
		status = console_finish(&invocation.console, export_all(&invocation, &export));
	vec_free(&export.paths);
	return status;
}

const struct command export_command = {
	"export",
	"[INPUT...] -o FILE...",
	"files for Firefox Profiler, pprof and others, in one pass",
	"  profmill export perf.data -o profile.json.gz -o profile.pb.gz\n"
	"  profmill export big.data -o small.data\n",
	OPTIONS_ALL,
	run,
};
