#include "cli/invocation.h"
#include "output/annotate/annotation.h"
#include "output/formats.h"

enum {
	DEFAULT_FUNCTIONS = 5,
	DEFAULT_FUNCTIONS_IN_FILES = 25,
};

static void warn_of_missing_code(const struct annotation *annotation)
{
	const struct workspace *workspace = annotation->summary->workspace;
	vec_each(function, &annotation->functions) {
		if (function->has_code)
			return;
	}
	if (annotation->functions.count)
		note_warning(
			&workspace->notes,
			"%s: no code was found to show; --elf, --symfs or --listing can supply it",
			workspace->profile.origin.name);
}

static struct pm_error *annotate(struct invocation *invocation, struct annotate_options *options,
				 bool json, const char *path)
{
	string_vec *operands = &invocation->operands;
	if (operands->count > 1) {
		TRY_ALLOC(vec_append(&options->names, operands->at + 1, operands->count - 1));
		operands->count = 1;
	}
	bool is_page = !json && path_has_suffix(path, ".html");
	if (options->most == UINT64_MAX)
		options->most = options->names.count ? 0
				: json || is_page    ? DEFAULT_FUNCTIONS_IN_FILES
						     : DEFAULT_FUNCTIONS;
	options->listing = invocation->job.source.listing;
	options->colour = strcmp(path, "-") == 0 && console_wants_colour();
	invocation->job.names.need_lines = true;
	TRY(source_maps_check(&options->source_maps));
	TRY(invocation_take_inputs(invocation, true));
	OWNED(destination_close) struct destination *destination = NULL;
	OWNED(job_destroy) struct job *job = NULL;
	TRY(job_open_destination(&invocation->job, path, 0, &destination));
	TRY(job_create(&invocation->job, &job));
	TRY(job_run(job));
	AUTO(annotation_deinit) struct annotation annotation = {&job->summary, options};
	TRY(annotation_build(&annotation));
	warn_of_missing_code(&annotation);
	console_clear_progress(&invocation->console);
	TRY((json      ? annotation_write_json
	     : is_page ? annotation_write_page
		       : annotation_write_text)(&annotation, &destination->writer));
	return destination_publish(destination);
}

static int run(int argc, char **argv)
{
	struct annotate_options options = {.most = UINT64_MAX};
	const char *path = "-";
	bool json = false;
	const struct flag flags[] = {
		{"rows", 'n', "N", "show N functions (default: 5, in JSON and HTML 25); 0 is all",
		 .number = &options.most},
		{"all", 0, NULL, "show instructions far from any sample too",
		 .on = &options.shows_all},
		{"source-map", 0, "OLD=NEW", "look for sources under OLD in NEW (repeatable)",
		 .strings = &options.source_maps},
		{"objdump", 0, "PROGRAM", "disassemble with this", .string = &options.objdump},
		{"json", 0, NULL, "write JSON", .on = &json},
		{"output", 'o', "FILE", "write here; a .html file gets a page", .string = &path},
		{0},
	};
	AUTO(invocation_deinit) struct invocation invocation = {0};
	int status = invocation_parse(&invocation, &annotate_command, flags, argc, argv);
	if (status == STATUS_CONTINUE)
		status = console_finish(&invocation.console,
					annotate(&invocation, &options, json, path));
	vec_free(&options.names);
	vec_free(&options.source_maps);
	return status;
}

const struct command annotate_command = {
	"annotate",
	"[INPUT [FUNCTION...]]",
	"counts for each instruction and source line",
	"  profmill annotate\n"
	"  profmill annotate perf.data main -o main.html\n",
	OPTIONS_ALL,
	run,
};
