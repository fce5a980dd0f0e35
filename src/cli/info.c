#include "cli/invocation.h"
#include "pipeline/describe.h"

static struct pm_error *describe(struct invocation *invocation, bool header_only, bool json)
{
	OWNED(job_destroy) struct job *job = NULL;
	OWNED(destination_close) struct destination *destination = NULL;
	TRY(invocation_take_inputs(invocation, true));
	TRY(destination_open("-", 0, &destination));
	TRY(job_create(&invocation->job, &job));
	struct fields fields = fields_for(&destination->writer, json ? FIELDS_JSON : FIELDS_BLOCK);
	TRY(job_write_info(job, header_only, &fields));
	console_clear_progress(&invocation->console);
	return destination_publish(destination);
}

static int run(int argc, char **argv)
{
	bool header_only = false, json = false;
	const struct flag flags[] = {
		{"header-only", 0, NULL, "read no records, and so give no counts",
		 .on = &header_only},
		{"json", 0, NULL, "write JSON", .on = &json},
		{0},
	};
	AUTO(invocation_deinit) struct invocation invocation = {0};
	int status = invocation_parse(&invocation, &info_command, flags, argc, argv);
	if (status != STATUS_CONTINUE)
		return status;
	return console_finish(&invocation.console, describe(&invocation, header_only, json));
}

const struct command info_command = {
	"info",
	"[INPUT]",
	"a recording's host, events, counts, time span and modules",
	"  profmill info perf.data\n"
	"  profmill info --header-only --json huge.data\n",
	OPTIONS_INPUT | OPTIONS_CHOICE | OPTIONS_GENERAL,
	run,
};
