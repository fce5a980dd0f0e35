#include "cli/invocation.h"
#include "output/formats.h"
#include "output/health.h"

struct checkup {
	const char *path;
	bool json;
	double min_complete; // percent
	bool fails_gate;
};

static struct pm_error *apply_gate(struct console *console, const struct summary *summary,
				   struct checkup *checkup)
{
	AUTO(health_deinit) struct health health = {0};
	TRY(health_assess(&health, summary, false));
	double share = percent(health.complete, summary->samples);
	checkup->fails_gate = share < checkup->min_complete;
	if (checkup->fails_gate)
		console_say(console, "%.2f%% of stacks are whole; --min-complete asks for %g%%",
			    share, checkup->min_complete);
	return NULL;
}

static struct pm_error *examine(struct invocation *invocation, struct checkup *checkup)
{
	if (checkup->min_complete > 100)
		return error_new(PM_ERROR_ARGUMENT, "--min-complete wants 0 to 100, not %g",
				 checkup->min_complete);
	invocation->job.skips_health = true;
	TRY(invocation_take_inputs(invocation, true));
	const struct output_options options = {0};
	OWNED(job_destroy) struct job *job = NULL;
	TRY(job_create(&invocation->job, &job));
	TRY(job_add_output(job, checkup->json ? &doctor_json_output_format : &doctor_output_format,
			   &options, checkup->path));
	TRY(job_run(job));
	return checkup->min_complete > 0 ? apply_gate(&invocation->console, &job->summary, checkup)
					 : NULL;
}

static int run(int argc, char **argv)
{
	struct checkup checkup = {"-"};
	const struct flag flags[] = {
		{"min-complete", 0, "PERCENT", "end with status 3 if fewer stacks are whole",
		 .real = &checkup.min_complete},
		{"json", 0, NULL, "write JSON", .on = &checkup.json},
		{"output", 'o', "FILE", "write here, not to standard output",
		 .string = &checkup.path},
		{0},
	};
	AUTO(invocation_deinit) struct invocation invocation = {0};
	int status = invocation_parse(&invocation, &doctor_command, flags, argc, argv);
	if (status != STATUS_CONTINUE)
		return status;
	status = console_finish(&invocation.console, examine(&invocation, &checkup));
	return checkup.fails_gate ? STATUS_GATE : status;
}

const struct command doctor_command = {
	"doctor",
	"[INPUT]",
	"how far a profile can be trusted, why, and the fix",
	"  profmill doctor perf.data\n"
	"  profmill doctor --min-complete 95 --json\n",
	OPTIONS_ALL,
	run,
};
