#include "cli/invocation.h"
#include "cli/signals.h"
#include "output/formats.h"
#include "output/health.h"
#include "source/gdb/sampler.h"

struct request {
	struct sampling_options live;
	const char *method, *path;
	bool json;
};

static struct pm_error *choose_input(struct invocation *invocation, struct request *request)
{
	bool by_frame_pointers = strcmp(request->method, "fp") == 0;
	if (!by_frame_pointers && strcmp(request->method, "dwarf") != 0)
		return error_new(PM_ERROR_ARGUMENT, "--unwind wants dwarf or fp, not '%s'",
				 request->method);
	if (invocation->operands.count != !request->live.servers.count)
		return error_new(PM_ERROR_ARGUMENT,
				 "backtrace wants either one core dump or --gdb HOST:PORT");
	request->live.method = by_frame_pointers ? SAMPLE_BY_FRAME_POINTERS : SAMPLE_BY_DWARF;
	invocation->job.source.by_frame_pointers = by_frame_pointers;
	invocation->job.source.from = "core";
	invocation->job.names.need_lines = invocation->job.skips_health = true;
	return invocation->operands.count ? invocation_take_inputs(invocation, true) : NULL;
}

static struct pm_error *write_stacks(struct invocation *invocation, struct request *request)
{
	const struct output_options options = {0};
	OWNED(job_destroy) struct job *job = NULL;
	TRY(choose_input(invocation, request));
	TRY(job_create(&invocation->job, &job));
	TRY(job_add_output(job,
			   request->json ? &backtrace_json_output_format : &backtrace_output_format,
			   &options, request->path));
	if (request->live.servers.count) {
		struct source *source;
		signals_defer();
		TRY(sampler_open(&request->live, &job->workspace, &source));
		TRY(job_use_source(job, source, request->live.servers.at[0]));
	}
	TRY(job_run(job));
	AUTO(health_deinit) struct health health = {0};
	TRY(health_assess(&health, &job->summary, false));
	if (health.cut)
		note_warning(&job->workspace.notes, "%s: %llu of %llu stacks are cut short",
			     job->workspace.profile.origin.name, (unsigned long long)health.cut,
			     (unsigned long long)job->summary.samples);
	return NULL;
}

static int run(int argc, char **argv)
{
	struct request request = {{.takes_backtrace = true}, "dwarf", "-"};
	const struct flag flags[] = {
		{"gdb", 0, "HOST:PORT", "halt this target once, in place of reading a dump",
		 .strings = &request.live.servers},
		{"unwind", 0, "dwarf|fp", "by unwind tables (default) or frame pointers",
		 .string = &request.method},
		{"json", 0, NULL, "write JSON", .on = &request.json},
		{"output", 'o', "FILE", "write here, not to standard output",
		 .string = &request.path},
		{0},
	};
	AUTO(invocation_deinit) struct invocation invocation = {0};
	int status = invocation_parse(&invocation, &backtrace_command, flags, argc, argv);
	if (status == STATUS_CONTINUE)
		status = console_finish(&invocation.console, write_stacks(&invocation, &request));
	vec_free(&request.live.servers);
	return status;
}

const struct command backtrace_command = {
	"backtrace",
	"(CORE | --gdb HOST:PORT) --elf FILE",
	"the stacks in a core dump, or of a hung board",
	"  profmill backtrace crash.coredump --elf firmware.elf\n"
	"  profmill backtrace --gdb localhost:3333 --elf firmware.elf\n",
	OPTIONS_NAMES | OPTIONS_GENERAL,
	run,
};
