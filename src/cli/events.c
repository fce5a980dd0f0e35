#include "cli/invocation.h"
#include "pipeline/describe.h"

static struct pm_error *list_records(struct invocation *invocation, bool json)
{
	OWNED(job_destroy) struct job *job = NULL;
	OWNED(destination_close) struct destination *destination = NULL;
	invocation->job.progress = NULL; // it would land in the middle of the text
	TRY(invocation_take_inputs(invocation, true));
	TRY(destination_open("-", 0, &destination));
	TRY(job_create(&invocation->job, &job));
	struct fields fields = fields_for(&destination->writer, json ? FIELDS_JSON : FIELDS_LINE);
	TRY(job_write_events(job, &fields));
	return destination_publish(destination);
}

static int run(int argc, char **argv)
{
	AUTO(invocation_deinit) struct invocation invocation = {0};
	bool json = false;
	const struct flag flags[] = {
		{"file-order", 0, NULL, "as stored, not in time order",
		 .on = &invocation.job.source.file_order},
		{"json", 0, NULL, "an object a line", .on = &json},
		{0},
	};
	int status = invocation_parse(&invocation, &events_command, flags, argc, argv);
	if (status != STATUS_CONTINUE)
		return status;
	return console_finish(&invocation.console, list_records(&invocation, json));
}

const struct command events_command = {
	"events",
	"[INPUT]",
	"every record with its fields, in time order",
	"  profmill events perf.data | grep ^mmap\n"
	"  profmill events --json --file-order perf.data\n",
	OPTIONS_INPUT | OPTIONS_CHOICE | OPTIONS_GENERAL,
	run,
};
