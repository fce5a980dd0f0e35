// A job's life, and taking samples from its inputs. run.c drives them into outputs.
#include "pipeline/job.h"

#include "object/store.h"
#include "source/formats.h"
#include "symbolize/symbolizer.h"

enum {
	PROGRESS_EVERY = 2048
};

void job_options_deinit(struct job_options *options)
{
	vec_free(&options->inputs);
	vec_free(&options->names.elves);
	vec_free(&options->names.debug_dirs);
	vec_free(&options->source.user_symbols);
	vec_free(&options->filter.pids);
	vec_free(&options->filter.tids);
	vec_free(&options->filter.cpus);
	vec_free(&options->filter.comms);
}

struct pm_error *job_create(const struct job_options *options, struct job **ret)
{
	OWNED(job_destroy) struct job *job = calloc(1, sizeof(*job));
	TRY_ALLOC(job);
	job->options = *options;
	job->start_ns = UINT64_MAX;
	job->choice.by_samples = options->by_samples;
	struct workspace *workspace = &job->workspace;
	workspace->options = options->names;
	workspace->options.jobs = MAX(options->names.jobs, 1);
	workspace->notes = options->notes;
	TRY(profile_init(&workspace->profile));
	TRY(filter_init(&job->filter, &job->options.filter, workspace));
	job->lookahead.prepares = !job->filter.looks_at_headers;
	TRY(object_store_create(workspace, &workspace->objects));
	TRY(unwinder_create(workspace, &workspace->unwinder));
	TRY(symbolizer_create(workspace, &workspace->symbolizer));
	TRY(stack_builder_init(&job->stacks, workspace));
	*ret = TAKE(job);
	return NULL;
}

static void close_input(struct job *job)
{
	source_close(TAKE(job->source));
	input_close(TAKE(job->input));
	address_spaces_clear(&job->stacks.sites.spaces);
}

void job_destroy(struct job *job)
{
	if (!job)
		return;
	vec_each(added, &job->outputs) {
		if (added->output.state && added->output.format->deinit)
			added->output.format->deinit(&added->output);
		free(added->output.state);
		destination_close(added->destination);
	}
	vec_free(&job->outputs);
	close_input(job);
	tally_deinit(&job->tally);
	vec_free(&job->choice.totals);
	filter_deinit(&job->filter);
	lookahead_deinit(&job->lookahead);
	stack_builder_deinit(&job->stacks);
	struct workspace *workspace = &job->workspace;
	if (workspace->symbolizer)
		symbolizer_destroy(workspace->symbolizer);
	if (workspace->unwinder)
		unwinder_destroy(workspace->unwinder);
	if (workspace->objects)
		object_store_destroy(workspace->objects);
	profile_deinit(&workspace->profile);
	free(job);
}

static struct pm_error *name_input(struct job *job, const char *name)
{
	struct profile *profile = &job->workspace.profile;
	TRY_ALLOC(job->input_name = profile_keep(profile, text_of(name)));
	if (!profile->origin.name)
		profile->origin.name = job->input_name;
	job->is_checked = false;
	return NULL;
}

struct pm_error *job_use_source(struct job *job, struct source *source, const char *name)
{
	job->source = source;
	return name_input(job, name);
}

static struct pm_error *learn_stacks(struct job *job)
{
	for (struct event *event = &(struct event){0};;) {
		TRY(job->source->ops->next(job->source, event));
		if (event->type == EVENT_END)
			return NULL;
		if (event->type != EVENT_SAMPLE)
			TRY(address_spaces_apply(&job->stacks.sites.spaces, &job->workspace.profile,
						 event));
		else if (event->evidence.user)
			TRY(stack_builder_resolve(&job->stacks, event, NULL));
	}
}

// A sample's best witnesses may come after it, so repair reads the input twice.
static struct pm_error *prepare_repair(struct job *job, const struct source_format *format)
{
	struct input *input = job->input;
	if (!input->is_directory)
		TRY(input_make_mapped(input));
	struct origin before = job->workspace.profile.origin;
	const struct notes *notes = TAKE(input->notes); // the second pass gives the warnings
	repairer_deinit(&job->stacks.repairer);
	job->stacks.repair = REPAIR_LEARNING;
	TRY(format->open(input, &job->options.source, &job->workspace, &job->source));
	TRY(learn_stacks(job));
	source_close(TAKE(job->source));
	address_spaces_clear(&job->stacks.sites.spaces);
	job->stacks.repair = REPAIR_APPLYING;
	job->workspace.profile.origin = before;
	profile_begin_kinds(&job->workspace.profile, job->workspace.profile.first_kind);
	input->notes = notes;
	if (!input->is_directory)
		input_seek(input, 0);
	return NULL;
}

struct pm_error *job_open_input(struct job *job)
{
	if (job->source || job->inputs_opened == job->options.inputs.count)
		return NULL;
	struct profile *profile = &job->workspace.profile;
	TRY(input_open(job->options.inputs.at[job->inputs_opened++], &job->workspace.notes,
		       &job->input));
	TRY(name_input(job, job->input->name));
	const struct source_format *format;
	TRY(source_format_find(job->input, job->options.source.from, &format));
	profile_begin_kinds(profile, profile->kinds.count);
	profile->origin.format = format->name;
	profile->origin.has_addresses = profile->origin.has_times = profile->origin.has_cpus =
		false;
	if (job->options.repair && format == &perf_source_format)
		TRY(prepare_repair(job, format));
	return format->open(job->input, &job->options.source, &job->workspace, &job->source);
}

static struct pm_error *check_needs(struct job *job)
{
	struct origin origin = job->workspace.profile.origin;
	origin.name = job->input_name;
	job->is_checked = true;
	TRY(filter_check_origin(&job->filter, &origin));
	if (job->options.keeps_cpus && !origin.has_cpus)
		return error_new(PM_ERROR_UNSUPPORTED,
				 "%s: it has no CPU numbers (perf records them with --sample-cpu)",
				 origin.name);
	vec_each(added, &job->outputs) {
		const struct output_format *format = added->output.format;
		const char *missing = NULL;
		if (format->traits & OUTPUT_NEEDS_ADDRESSES && !origin.has_addresses)
			missing = "addresses, which this input lacks";
		else if (format->traits & (OUTPUT_NEEDS_TIMES | OUTPUT_SHOWS_TIMES) &&
			 origin.lacks_clock_rate)
			missing = "times: give the clock's rate with --ghz";
		else if (format->traits & OUTPUT_NEEDS_TIMES && !origin.has_times)
			missing = "times, which this input lacks";
		if (missing)
			return error_new(PM_ERROR_UNSUPPORTED, "%s: %s output needs %s",
					 origin.name, format->name, missing);
	}
	return NULL;
}

static struct pm_error *take_other_event(struct job *job, const struct event *event)
{
	if (event->type == EVENT_END) {
		close_input(job);
		return event_choice_make(&job->choice, &job->filter, job->input_name);
	}
	vec_each(added, &job->outputs) {
		if (added->output.format->event)
			TRY(added->output.format->event(&added->output, event));
	}
	return address_spaces_apply(&job->stacks.sites.spaces, &job->workspace.profile, event);
}

static void report_progress(const struct job *job)
{
	double done = job->source->ops->progress ? job->source->ops->progress(job->source)
		      : job->input		 ? input_progress(job->input)
						 : -1;
	if (done >= 0 && job->inputs_opened)
		done = ((double)job->inputs_opened - 1 + done) / (double)job->options.inputs.count;
	job->options.progress(job->options.notes.listener, done, job->samples_read);
}

struct pm_error *job_take_sample(struct job *job, struct event *event, struct chain_key *key,
				 bool with_stack, bool *keep)
{
	struct sample *sample = &event->sample;
	if (UNLIKELY(!job->is_checked))
		TRY(check_needs(job));
	// A live source has no input, and few samples.
	if (UNLIKELY(++job->samples_read % PROGRESS_EVERY == 0 || !job->input) &&
	    job->options.progress)
		report_progress(job);
	*keep = true;
	if (job->filter.looks_at_headers)
		TRY(filter_test_header(&job->filter, sample, keep));
	if (*keep && with_stack)
		TRY(stack_builder_resolve(&job->stacks, event, key));
	if (*keep && job->filter.looks_at_stacks)
		TRY(filter_test_stack(&job->filter, sample->stack, keep));
	if (!*keep)
		return NULL;
	TRY_ALLOC(vec_extend(&job->choice.totals, (size_t)sample->kind + 1, 0));
	struct kind_total *total = &job->choice.totals.at[sample->kind];
	total->samples = saturating_add(total->samples, sample->count);
	total->period = saturating_add(total->period, sample->period);
	if (LIKELY(sample->time < FIRST_FAKE_TIME)) {
		job->start_ns = MIN(job->start_ns, sample->time);
		job->end_ns = MAX(job->end_ns, sample->time);
	}
	return NULL;
}

struct pm_error *job_next_sample(struct job *job, const struct sample **ret)
{
	struct queued_event *next = NULL;
	for (bool keep = false; !keep;) {
		if (UNLIKELY(!job->source)) {
			TRY(job_open_input(job));
			*ret = NULL;
			if (!job->source)
				return NULL;
		}
		TRY(lookahead_next(&job->lookahead, job->source, &job->stacks, &next));
		if (LIKELY(next->event.type == EVENT_SAMPLE))
			TRY(job_take_sample(job, &next->event, &next->key, true, &keep));
		else
			TRY(take_other_event(job, &next->event));
	}
	*ret = &next->event.sample;
	return NULL;
}
