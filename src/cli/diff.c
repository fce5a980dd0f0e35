#include "cli/invocation.h"
#include "output/annotate/source_texts.h"
#include "output/diff/report.h"
#include "output/formats.h"

enum {
	DEFAULT_ROWS = 20
};

typedef struct pm_error *diff_writer(const struct verdicts *, const struct report_options *,
				     struct writer *);

struct side_request {
	string_vec inputs, elves;
	const char *symbols;
	struct name_options names;
};

struct request {
	struct side_request sides[SIDE_COUNT];
	string_vec paths;
	struct report_options report;
	bool normalizes, json, markdown;
	double fail_above; // percent, or -1
	bool fails_gate;
	struct line_comparison lines;
	VEC(struct destination *) destinations;
};

static void request_deinit(struct request *request)
{
	for (int side = 0; side < SIDE_COUNT; side++) {
		vec_free(&request->sides[side].inputs);
		vec_free(&request->sides[side].elves);
		vec_free(&request->sides[side].names.elves);
	}
	vec_each(destination, &request->destinations)
		destination_close(*destination);
	vec_free(&request->destinations);
	vec_free(&request->paths);
	vec_free(&request->report.source_maps);
	vec_free(&request->lines.lines);
}

// NULL for the table.
static diff_writer *graph_writer(const char *path)
{
	return path_has_suffix(path, ".html")	  ? diff_write_page
	       : path_has_suffix(path, ".svg")	  ? diff_write_svg
	       : path_has_suffix(path, ".folded") ? diff_write_folded
						  : NULL;
}

static struct pm_error *check_request(struct invocation *invocation, struct request *request)
{
	struct side_request *sides = request->sides;
	if (invocation->operands.count !=
	    (size_t)!sides[SIDE_BASE].inputs.count + !sides[SIDE_NEW].inputs.count)
		return error_new(PM_ERROR_ARGUMENT,
				 "diff wants BASE NEW, or --base FILE and --new FILE for each run");
	if (request->json && request->markdown)
		return error_new(PM_ERROR_ARGUMENT, "choose one of --json and --markdown");
	for (size_t side = 0, operand = 0; side < SIDE_COUNT; side++) {
		TRY_ALLOC(sides[side].inputs.count ||
			  vec_push(&sides[side].inputs, invocation->operands.at[operand++]));
		TRY_ALLOC(vec_append(&invocation->job.inputs, sides[side].inputs.at,
				     sides[side].inputs.count));
		vec_each(elf, &sides[side].elves)
			TRY(invocation_add_elf(invocation, *elf, &sides[side].names));
	}
	// The table goes to standard output, unless some file is to have it.
	bool has_table = false;
	vec_each(path, &request->paths) {
		if (!graph_writer(*path) && strcmp(*path, "-") != 0 &&
		    !path_has_suffix(*path, ".txt") && !path_has_suffix(*path, ".md") &&
		    !path_has_suffix(*path, ".json"))
			return error_new(
				PM_ERROR_ARGUMENT,
				"%s: diff writes .html, .svg, .folded, .json, .md and .txt", *path);
		has_table |= !graph_writer(*path);
	}
	TRY_ALLOC(has_table || vec_push(&request->paths, "-"));
	vec_each(path, &request->paths) {
		TRY_ALLOC(vec_push(&request->destinations, NULL));
		TRY(job_open_destination(&invocation->job, *path, 0,
					 &vec_last(&request->destinations)));
	}
	return source_maps_check(&request->report.source_maps);
}

static struct pm_error *read_run(const struct invocation *invocation, struct request *request,
				 enum side side, const char *path, struct comparison *comparison)
{
	const struct side_request *own = &request->sides[side];
	struct job_options options = invocation->job;
	options.inputs = (string_vec){&path, 1};
	options.names.symbols = own->symbols ?: options.names.symbols;
	options.names.need_lines = request->report.function;
	if (own->names.elves.count)
		options.names.elves = own->names.elves;
	OWNED(job_destroy) struct job *job = NULL;
	TRY(job_create(&options, &job));
	TRY(job_run(job));
	TRY(comparison_add(comparison, side, &job->summary));
	return request->report.function
		       ? line_comparison_add(&request->lines, comparison, &job->summary,
					     request->report.function)
		       : NULL;
}

static struct pm_error *write_output(const struct verdicts *verdicts, struct request *request,
				     const char *path, struct writer *out)
{
	struct report_options options = request->report;
	options.style = request->json || path_has_suffix(path, ".json")	    ? REPORT_JSON
			: request->markdown || path_has_suffix(path, ".md") ? REPORT_MARKDOWN
									    : REPORT_TEXT;
	options.colour = strcmp(path, "-") == 0 && console_wants_colour();
	if (options.most_rows == UINT64_MAX)
		options.most_rows = options.style == REPORT_JSON ? 0 : DEFAULT_ROWS;
	if (options.function && !graph_writer(path))
		return diff_write_lines(verdicts, &request->lines, &options, out);
	return (graph_writer(path) ?: diff_write_table)(verdicts, &options, out);
}

static struct pm_error *compare(struct invocation *invocation, struct request *request)
{
	AUTO(comparison_deinit) struct comparison comparison = {.normalizes = request->normalizes};
	AUTO(verdicts_deinit) struct verdicts verdicts = {0};
	TRY(check_request(invocation, request));
	TRY(comparison_init(&comparison, invocation->job.notes));
	comparison.workspace.profile.origin.name = "the two sides";
	for (int side = 0; side < SIDE_COUNT; side++) {
		vec_each(path, &request->sides[side].inputs)
			TRY(read_run(invocation, request, side, *path, &comparison));
	}
	TRY(verdicts_reach(&verdicts, &comparison));
	console_clear_progress(&invocation->console);
	for (size_t i = 0; i < request->paths.count; i++) {
		TRY(write_output(&verdicts, request, request->paths.at[i],
				 &request->destinations.at[i]->writer));
		TRY(destination_settle(request->destinations.at[i]));
	}
	vec_each(destination, &request->destinations)
		TRY(destination_publish(*destination));
	const char *culprit;
	double growth = verdicts_worst_growth(&verdicts, &culprit);
	request->fails_gate = request->fail_above >= 0 && growth > request->fail_above;
	if (request->fails_gate)
		console_say(&invocation->console,
			    "%s grew by %.1f%% of the base's whole cost; --fail-above allows %g%%",
			    culprit ?: "the whole", growth, request->fail_above);
	return NULL;
}

static int run(int argc, char **argv)
{
	AUTO(request_deinit)
	struct request request = {.report.most_rows = UINT64_MAX, .fail_above = -1};
	struct side_request *base = &request.sides[SIDE_BASE], *new = &request.sides[SIDE_NEW];
	const struct flag flags[] = {
		{"base", 0, "FILE", "a run from before the change (repeatable)",
		 .strings = &base->inputs},
		{"new", 0, "FILE", "a run from after it (repeatable)", .strings = &new->inputs},
		{"normalize", 0, NULL, "compare shares, for recordings of different length",
		 .on = &request.normalizes},
		{"fail-above", 0, "PERCENT",
		 "end with status 3 if significant growth exceeds this share",
		 .real = &request.fail_above},
		{"annotate", 0, "FUNCTION", "show both sides' cost for each of its source lines",
		 .string = &request.report.function},
		{"source-map", 0, "OLD=NEW", "look for sources under OLD in NEW",
		 .strings = &request.report.source_maps},
		{"base-elf", 0, "FILE", "--elf for the base alone", .strings = &base->elves},
		{"new-elf", 0, "FILE", "--elf for the new side alone", .strings = &new->elves},
		{"base-symbols", 0, "FILE", "--symbols for the base alone",
		 .string = &base->symbols},
		{"new-symbols", 0, "FILE", "--symbols for the new side alone",
		 .string = &new->symbols},
		{"rows", 'n', "N", "show N rows; 0, and the default with --json, is all",
		 .number = &request.report.most_rows},
		{"json", 0, NULL, "write JSON", .on = &request.json},
		{"markdown", 0, NULL, "write Markdown, for a pull request",
		 .on = &request.markdown},
		{"output", 'o', "FILE",
		 ".html .svg .folded, or the table as .json .md .txt (repeatable)",
		 .strings = &request.paths},
		{"title", 0, "TEXT", "the heading of a flame graph",
		 .string = &request.report.title},
		{0},
	};
	AUTO(invocation_deinit) struct invocation invocation = {0};
	int status = invocation_parse(&invocation, &diff_command, flags, argc, argv);
	if (status != STATUS_CONTINUE)
		return status;
	status = console_finish(&invocation.console, compare(&invocation, &request));
	return request.fails_gate ? STATUS_GATE : status;
}

const struct command diff_command = {
	"diff",
	"BASE NEW",
	"what really got slower or faster, beyond noise",
	"  profmill diff before.data after.data -o diff.html\n"
	"  profmill diff --base a1.data --base a2.data --new b1.data --new b2.data --fail-above "
	"2\n",
	OPTIONS_ALL,
	run,
};
