// Drives a job's samples into its outputs, and sums them up.
#include <inttypes.h>

#include "output/health.h"
#include "pipeline/job.h"
#include "symbolize/symbolizer.h"

static bool is_in_directory(const char *path, const char *directory)
{
	const char *slash = strrchr(path, '/');
	AUTO_FREE char *parent = slash ? strndup(path, slash + 1 - path) : strdup(".");
	AUTO_FREE char *ours = parent ? realpath(parent, NULL) : NULL;
	AUTO_FREE char *theirs = realpath(directory, NULL);
	return ours && theirs && strcmp(ours, theirs) == 0;
}

static bool is_input(const struct job_options *options, const char *path)
{
	struct text name = text_base_name(text_of(path));
	bool could_be_member = text_is(name, "data") || text_starts_with(name, "data.");
	vec_each(input, &options->inputs) {
		if (paths_name_one_file(strcmp(*input, "-") ? *input : "/dev/stdin", path) ||
		    (could_be_member && is_in_directory(path, *input)))
			return true;
	}
	vec_each(elf, &options->names.elves) {
		if (paths_name_one_file(elf->path, path))
			return true;
	}
	return (options->names.symbols && paths_name_one_file(options->names.symbols, path)) ||
	       (options->source.listing && paths_name_one_file(options->source.listing, path));
}

struct pm_error *job_open_destination(const struct job_options *options, const char *path,
				      unsigned flags, struct destination **ret)
{
	if (strcmp(path, "-") != 0 && is_input(options, path))
		return error_new(PM_ERROR_UNSUPPORTED,
				 "%s: it is an input, and will not be replaced", path);
	return destination_open(path, flags, ret);
}

struct pm_error *job_add_output(struct job *job, const struct output_format *format,
				const struct output_options *options, const char *path)
{
	if (format->traits & OUTPUT_ONE_INPUT && job->options.inputs.count > 1)
		return error_new(PM_ERROR_ARGUMENT, "%s output takes one input", format->name);
	TRY_ALLOC(vec_push(&job->outputs, (struct job_output){{format, options, &job->workspace}}));
	struct job_output *added = &vec_last(&job->outputs);
	unsigned flags = format->traits & OUTPUT_GZIP ? DESTINATION_GZIP : 0;
	if (job->options.writes_in_place && format->traits & OUTPUT_WANTS_FRAMES)
		flags |= DESTINATION_IN_PLACE;
	TRY(job_open_destination(&job->options, path, flags, &added->destination));
	added->output.out = &added->destination->writer;
	added->output.is_live = flags & DESTINATION_IN_PLACE;
	TRY_ALLOC(added->output.state = calloc(1, MAX(format->state_size, 1)));
	job->stacks.keeps_frames |= (format->traits & OUTPUT_WANTS_FRAMES) != 0;
	job->choice.is_silent = (job->outputs.count == 1 || job->choice.is_silent) &&
				format->traits & OUTPUT_ALL_EVENTS;
	return NULL;
}

static struct pm_error *read_all(struct job *job)
{
	for (const struct sample *sample;;) {
		TRY(job_next_sample(job, &sample));
		if (!sample)
			return NULL;
		TRY_ALLOC(tally_add(&job->tally,
				    (struct tally_entry){sample->stack, sample->thread,
							 job->options.keeps_cpus ? sample->cpu : -1,
							 sample->kind, sample->end, sample->count,
							 sample->period}));
		vec_each(added, &job->outputs) {
			if (!added->output.format->sample)
				continue;
			TRY(added->output.format->sample(&added->output, sample));
			if (UNLIKELY(added->output.out->failure))
				return destination_settle(added->destination);
		}
	}
}

static void summarize(struct job *job)
{
	const struct profile *profile = &job->workspace.profile;
	struct summary *summary = &job->summary;
	*summary = (struct summary){
		.workspace = &job->workspace,
		.entries = job->tally.entries.at,
		.by_samples = job->options.by_samples,
		.event = job->choice.event ? job->choice.event : "samples",
		.unit = job->choice.unit ? job->choice.unit : "samples",
		.start_ns = MIN(job->start_ns, job->end_ns),
		.end_ns = job->end_ns,
	};
	vec_each(entry, &job->tally.entries) {
		if (!profile->kinds.at[entry->kind].is_chosen)
			continue;
		summary->samples = saturating_add(summary->samples, entry->count);
		summary->weight = saturating_add(summary->weight, summary_weight(summary, entry));
		job->tally.entries.at[summary->entry_count++] = *entry;
	}
}

static struct pm_error *warn_about_quality(const struct job *job)
{
	const struct notes *notes = &job->workspace.notes;
	const struct origin *origin = &job->workspace.profile.origin;
	if (!job->summary.samples)
		note_warning(notes,
			     job->samples_read ? "%s: no sample passes the filters"
					       : "%s: it has no samples",
			     origin->name);
	if (job->options.skips_health)
		return NULL;
	if (origin->lost_samples)
		note_warning(notes,
			     "%s: %" PRIu64 " samples or other records were lost while recording",
			     origin->name, origin->lost_samples);
	return health_warn(&job->summary);
}

struct pm_error *job_run(struct job *job)
{
	TRY(read_all(job));
	TRY_ALLOC(tally_flush(&job->tally));
	summarize(job);
	// These served the reading alone, and the outputs can use their memory.
	stack_builder_deinit(&job->stacks);
	job->stacks = (struct stack_builder){0};
	index_deinit(&job->workspace.profile.stack_index);
	index_deinit(&job->tally.index);
	vec_free(&job->tally.first_of_stack);
	TRY(symbolize_all(job->workspace.symbolizer));
	vec_each(added, &job->outputs) {
		if (added->output.format->finish)
			TRY(added->output.format->finish(&added->output, &job->summary));
		TRY(destination_settle(added->destination));
	}
	TRY(warn_about_quality(job));
	vec_each(added, &job->outputs)
		TRY(destination_publish(added->destination));
	return NULL;
}
