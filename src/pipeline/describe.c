#include "pipeline/describe.h"

#include <errno.h>

#include "symbolize/symbolizer.h"

// Counts the samples, and works out their stacks only if a filter needs them.
static struct pm_error *count_samples(struct job *job, uint64_t *total)
{
	for (struct event *event = &(struct event){0};;) {
		TRY(job->source->ops->next(job->source, event));
		if (event->type == EVENT_END)
			return NULL;
		bool keep = false;
		if (event->type == EVENT_SAMPLE)
			TRY(job_take_sample(job, event, NULL, job->filter.looks_at_stacks, &keep));
		else if (job->filter.looks_at_stacks)
			TRY(address_spaces_apply(&job->stacks.sites.spaces, &job->workspace.profile,
						 event));
		*total = saturating_add(*total, keep ? event->sample.count : 0);
	}
}

static void describe_totals(const struct job *job, uint64_t samples, struct fields *fields)
{
	const struct profile *profile = &job->workspace.profile;
	field_uint(fields, "samples", samples);
	if (profile->origin.has_times && job->start_ns <= job->end_ns) {
		field_uint(fields, "start_ns", job->start_ns);
		field_uint(fields, "end_ns", job->end_ns);
	} else {
		field_null(fields, "start_ns");
		field_null(fields, "end_ns");
	}
	fields_open(fields, "events", '[');
	for (size_t id = 0; id < profile->kinds.count; id++) {
		fields_open(fields, NULL, '{');
		field_string(fields, "name", profile->kinds.at[id].name);
		field_uint(fields, "samples", job->choice.totals.at[id].samples);
		field_uint(fields, "period", job->choice.totals.at[id].period);
		field_string(fields, "unit", profile->kinds.at[id].unit);
		fields_close(fields, '}');
	}
	fields_close(fields, ']');
	fields_open(fields, "modules", '[');
	for (size_t id = NO_MODULE + 1; id < profile->modules.count; id++) {
		const struct module *module = profile->modules.at[id];
		char text[BUILD_ID_TEXT_SIZE];
		fields_open(fields, NULL, '{');
		field_string(fields, "path", module->path);
		field_string(fields, "build_id",
			     module->build_id.size ? build_id_format(&module->build_id, text)
						   : NULL);
		fields_close(fields, '}');
	}
	fields_close(fields, ']');
	field_bool(fields, "truncated", profile->origin.is_truncated);
}

struct pm_error *job_write_info(struct job *job, bool header_only, struct fields *fields)
{
	const struct profile *profile = &job->workspace.profile;
	uint64_t samples = 0;
	TRY(job_open_input(job));
	if (!header_only)
		TRY(count_samples(job, &samples));
	TRY_ALLOC(vec_extend(&job->choice.totals, profile->kinds.count, 0));
	fields_open(fields, NULL, '{');
	field_string(fields, "format", profile->origin.format);
	if (job->source->ops->describe)
		job->source->ops->describe(job->source, !header_only, fields);
	if (!header_only)
		describe_totals(job, samples, fields);
	fields_close(fields, '}');
	return NULL;
}

static struct pm_error *describe_stack(struct workspace *workspace, uint32_t leaf,
				       struct fields *fields)
{
	const struct profile *profile = &workspace->profile;
	bool has_addresses = profile->origin.has_addresses;
	fields_open(fields, has_addresses ? "callchain" : "frames", '[');
	for (uint32_t at = leaf; at != EMPTY_STACK; at = profile->stacks.at[at].caller) {
		uint32_t location = profile->stacks.at[at].location;
		if (has_addresses && !profile_is_marker(profile, location))
			field_address(fields, NULL, profile->locations.at[location].address);
		if (has_addresses)
			continue;
		TRY(symbolize(workspace->symbolizer, location));
		for (size_t i = profile->namings.at[location].frame_count; i--;) {
			uint32_t function = profile_frames(profile, location)[i].function;
			field_text(fields, NULL, profile_function_name(profile, function));
		}
	}
	fields_close(fields, ']');
	return NULL;
}

static struct pm_error *describe_sample(struct workspace *workspace, const struct sample *sample,
					struct fields *fields)
{
	const struct profile *profile = &workspace->profile;
	const struct thread *thread = &profile->threads.at[sample->thread];
	fields_open(fields, NULL, '{');
	field_string(fields, "type", "sample");
	field_string(fields, "event", profile->kinds.at[sample->kind].name);
	if (thread->name != NO_ID)
		field_text(fields, "comm", profile_text(profile, thread->name));
	if (thread->pid >= 0)
		field_int(fields, "pid", thread->pid);
	if (thread->tid >= 0)
		field_int(fields, "tid", thread->tid);
	if (profile->origin.has_times)
		field_uint(fields, "time_ns", sample->time);
	if (sample->cpu >= 0)
		field_int(fields, "cpu", sample->cpu);
	field_uint(fields, "period", sample->period);
	if (sample->count != 1)
		field_uint(fields, "count", sample->count);
	if (profile->origin.has_addresses && sample->stack != EMPTY_STACK)
		field_address(fields, "ip", sample->ip);
	TRY(describe_stack(workspace, sample->stack, fields));
	fields_close(fields, '}');
	return NULL;
}

static struct pm_error *write_samples(struct job *job, struct fields *fields)
{
	for (const struct sample *sample; !fields->json.out->failure;) {
		TRY(job_next_sample(job, &sample));
		if (!sample)
			break;
		TRY(describe_sample(&job->workspace, sample, fields));
	}
	return NULL;
}

struct pm_error *job_write_events(struct job *job, struct fields *fields)
{
	job->choice.is_silent = true;
	TRY(job_open_input(job));
	if (!job->source->ops->describe_next || job->filter.looks_at_stacks)
		return write_samples(job, fields);
	AUTO(writer_deinit) struct writer record = {0};
	struct event event = {0};
	struct fields draft = fields_for(&record, fields->style);
	for (struct writer *out = fields->json.out; !out->failure; record.size = 0) {
		TRY(job->source->ops->describe_next(job->source, &draft, &event));
		TRY_ALLOC(record.failure != ENOMEM);
		if (event.type == EVENT_END)
			return event_choice_make(&job->choice, &job->filter, job->input_name);
		bool keep = true;
		if (event.type == EVENT_SAMPLE)
			TRY(job_take_sample(job, &event, NULL, false, &keep));
		if (keep)
			write_text(out, writer_text(&record));
	}
	return NULL;
}
