// The report of `doctor`, as text and as JSON.
#include "base/escape.h"
#include "base/json.h"
#include "output/amount.h"
#include "output/doctor/diagnosis.h"
#include "output/formats.h"

enum {
	TEXT_WIDTH = 96,
	NOTED_PERCENT = 5,
};

// Breaks lines at blanks, and keeps each one's indentation.
static void write_wrapped(struct writer *out, struct text lines)
{
	while (lines.length) {
		struct text rest = text_take_until(&lines, '\n');
		size_t indent = 2 + strspn(rest.at, " ");
		for (rest = text_trim(rest); rest.length; write_char(out, '\n')) {
			size_t room = TEXT_WIDTH - indent;
			const char *end = rest.length > room ? memrchr(rest.at, ' ', room) : NULL;
			// A long path stays with the words before it.
			if (!end || end - rest.at < (ptrdiff_t)room / 2)
				end = text_end(rest);
			write_repeated(out, ' ', indent);
			write_text(out, text_between(rest.at, end));
			rest = text_trim(text_between(end, text_end(rest)));
		}
	}
}

// Never shows 100% for less than all.
static void write_share(struct writer *out, const char *label, uint64_t part, uint64_t whole)
{
	double share = percent(part, whole);
	write_format(out, "  %-16s%5.1f%%  %s of %s\n", label,
		     part < whole ? MIN(share, 99.9) : share, amount_grouped(part).text,
		     amount_grouped(whole).text);
}

static void write_overview(struct writer *out, const struct diagnosis *diagnosis)
{
	const struct summary *summary = diagnosis->summary;
	const struct health *health = &diagnosis->health;
	write_printable(out, text_of(summary->workspace->profile.origin.name));
	write_format(out, ": %s samples", amount_grouped(summary->samples).text);
	if (strcmp(summary->event, "samples") != 0) {
		write_string(out, " of ");
		write_printable(out, text_of(summary->event));
	}
	write_char(out, '\n');
	if (health->knows_ends)
		write_share(out, "whole stacks", health->complete, summary->samples);
	else
		write_string(out, "  whole stacks    this input does not tell\n");
	if (health->repaired)
		write_share(out, "whole by repair", health->repaired, summary->samples);
	write_share(out, "named frames", diagnosis->named_frames, diagnosis->frames);
}

static void write_report(struct writer *out, const struct diagnosis *diagnosis)
{
	write_overview(out, diagnosis);
	vec_each(finding, &diagnosis->findings) {
		write_format(out, "\n%s", finding->cause);
		if (finding->samples)
			write_format(out, ": %s samples", amount_grouped(finding->samples).text);
		if (finding->blame_count)
			write_format(out, " (%.1f%%)",
				     percent(finding->samples, diagnosis->summary->samples));
		write_char(out, '\n');
		write_wrapped(out, text_of(finding->advice));
	}
	double skipping = percent(diagnosis->health.skip_a_caller, diagnosis->summary->samples);
	if (skipping >= NOTED_PERCENT)
		write_format(out,
			     "\nIn %.0f%% of the samples, the running function has no frame of its "
			     "own, so -g skipped its\ndirect caller. Self costs are right. "
			     "--call-graph dwarf gives those callers too.\n",
			     skipping);
	else if (!diagnosis->findings.count)
		write_string(out, "\nNothing needs fixing.\n");
	vec_each(finding, &diagnosis->minor)
		write_format(out, "%s %s (%s)",
			     finding == diagnosis->minor.at ? "\nToo rare to matter:" : ",",
			     finding->cause, amount_grouped(finding->samples).text);
	if (diagnosis->minor.count)
		write_char(out, '\n');
}

static void write_json_finding(struct json *json, const struct profile *profile,
			       const struct finding *finding)
{
	json_open(json, NULL, '{');
	json_string(json, "cause", finding->cause);
	json_uint(json, "samples", finding->samples);
	if (finding->advice)
		json_string(json, "advice", finding->advice);
	json_open(json, "modules", '[');
	for (size_t i = 0; i < finding->blame_count; i++) {
		const struct module *module = profile->modules.at[finding->blames[i].module];
		char id[BUILD_ID_TEXT_SIZE];
		json_open(json, NULL, '{');
		json_string(json, "path", module->path);
		json_string(json, "build_id",
			    module->build_id.size ? build_id_format(&module->build_id, id) : NULL);
		json_uint(json, "samples", finding->blames[i].samples);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_close(json, '}');
}

static void write_json_report(struct writer *out, const struct diagnosis *diagnosis)
{
	const struct profile *profile = &diagnosis->summary->workspace->profile;
	struct json json = {out};
	json_open(&json, NULL, '{');
	json_uint(&json, "samples", diagnosis->summary->samples);
	json_uint(&json, "complete", diagnosis->health.complete);
	json_uint(&json, "repaired", diagnosis->health.repaired);
	json_uint(&json, "skip_a_caller", diagnosis->health.skip_a_caller);
	json_bool(&json, "knows_ends", diagnosis->health.knows_ends);
	json_uint(&json, "frames", diagnosis->frames);
	json_uint(&json, "named_frames", diagnosis->named_frames);
	json_open(&json, "findings", '[');
	vec_each(finding, &diagnosis->findings)
		write_json_finding(&json, profile, finding);
	json_close(&json, ']');
	json_open(&json, "minor", '[');
	vec_each(finding, &diagnosis->minor)
		write_json_finding(&json, profile, finding);
	json_close(&json, ']');
	json_close(&json, '}');
	json_end_line(&json);
}

static struct pm_error *doctor_event(struct output *output, const struct event *event)
{
	return copy_gauge_see_event(output->state, event);
}

static struct pm_error *doctor_sample(struct output *output, const struct sample *sample)
{
	return copy_gauge_see_sample(output->state, sample);
}

static struct pm_error *doctor_finish(struct output *output, const struct summary *summary)
{
	AUTO(diagnosis_deinit) struct diagnosis diagnosis = {0};
	TRY(diagnosis_make(&diagnosis, summary, output->state));
	(output->format == &doctor_json_output_format ? write_json_report
						      : write_report)(output->out, &diagnosis);
	return NULL;
}

static void doctor_deinit(struct output *output)
{
	copy_gauge_deinit(output->state);
}

#define DOCTOR_MEMBERS \
	.name = "doctor", .state_size = sizeof(struct copy_gauge), .event = doctor_event, \
	.sample = doctor_sample, .finish = doctor_finish, .deinit = doctor_deinit

const struct output_format doctor_output_format = {DOCTOR_MEMBERS};
const struct output_format doctor_json_output_format = {DOCTOR_MEMBERS};
