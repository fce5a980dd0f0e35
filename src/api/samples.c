// The public face of a job.
#include <profmill/samples.h>

#include "api/options.h"
#include "output/call_tree.h"
#include "pipeline/job.h"
#include "symbolize/symbolizer.h"

_Static_assert(PM_FRAME_KERNEL == LABEL_KERNEL && PM_FRAME_INLINED == LABEL_INLINED &&
		       PM_FRAME_JIT == LABEL_JIT && PM_FRAME_REPAIRED == LABEL_REPAIRED,
	       "a frame's flags are its label's");

enum {
	KNOWN_FLAGS = PM_SAMPLES_NO_INLINE | PM_SAMPLES_NO_DEMANGLE | PM_SAMPLES_REPAIR |
		      PM_SAMPLES_DEBUGINFOD,
	FRAME_FLAGS = PM_FRAME_KERNEL | PM_FRAME_INLINED | PM_FRAME_JIT | PM_FRAME_REPAIRED,
};

struct pm_samples {
	struct note_relay relay;
	struct job_options options;
	struct job *job;
	struct arena storage;
	VEC(struct pm_frame *) of_location; // outermost first; NULL until needed
	VEC(const struct pm_frame *) frames;
	struct pm_sample sample;
};

DEFINE_GUARD(pm_samples_close, struct pm_samples)

static struct pm_error *keep(struct pm_samples *samples, const char *string, const char **ret)
{
	if (string)
		TRY_ALLOC(*ret = arena_text(&samples->storage, text_of(string)));
	return NULL;
}

static struct pm_error *keep_list(struct pm_samples *samples, const char *const *list,
				  string_vec *ret)
{
	for (; list && *list; list++) {
		TRY_ALLOC(vec_push(ret, NULL));
		TRY(keep(samples, *list, &vec_last(ret)));
	}
	return NULL;
}

static struct pm_error *translate_options(struct pm_samples *samples,
					  const struct pm_samples_options *from)
{
	struct job_options *to = &samples->options;
	if (!(from->ghz >= 0 && from->ghz < 1e6))
		return error_new(PM_ERROR_ARGUMENT, "ghz must be a rate such as 3.4, or 0");
	samples->relay = (struct note_relay){from->note, from->note_context};
	to->notes = note_relay_notes(&samples->relay);
	to->repair = from->flags & PM_SAMPLES_REPAIR;
	to->names.no_inline = from->flags & PM_SAMPLES_NO_INLINE;
	to->names.no_demangle = from->flags & PM_SAMPLES_NO_DEMANGLE;
	to->names.debuginfod = from->flags & PM_SAMPLES_DEBUGINFOD;
	to->names.jobs = MIN(from->threads, 1024);
	to->source.ghz = from->ghz;
	to->source.has_sandbox_base = from->sandbox_base;
	to->source.sandbox_base = from->sandbox_base ? *from->sandbox_base : 0;
	for (const char *const *path = from->elf_files; path && *path; path++) {
		TRY_ALLOC(vec_push(&to->names.elves, (struct elf_option){0}));
		TRY(keep(samples, *path, &vec_last(&to->names.elves).path));
	}
	TRY(keep(samples, from->format, &to->source.from));
	TRY(keep(samples, from->event, &to->filter.event));
	TRY(keep(samples, from->symbols, &to->names.symbols));
	TRY(keep(samples, from->symfs, &to->names.symfs));
	TRY(keep(samples, from->listing, &to->source.listing));
	TRY(keep_list(samples, from->user_symbols, &to->source.user_symbols));
	return keep_list(samples, from->debug_dirs, &to->names.debug_dirs);
}

struct pm_error *pm_samples_open(const char *path, const struct pm_samples_options *options,
				 struct pm_samples **ret)
{
	struct pm_samples_options ours;
	*ret = NULL;
	TRY(options_copy(&ours, sizeof(ours), options, KNOWN_FLAGS));
	OWNED(pm_samples_close) struct pm_samples *samples = calloc(1, sizeof(*samples));
	TRY_ALLOC(samples);
	TRY(translate_options(samples, &ours));
	TRY(keep_list(samples, (const char *const[]){path, NULL}, &samples->options.inputs));
	TRY(job_create(&samples->options, &samples->job));
	samples->job->choice.is_silent = true;
	TRY(job_open_input(samples->job));
	*ret = TAKE(samples);
	return NULL;
}

void pm_samples_close(struct pm_samples *samples)
{
	if (!samples)
		return;
	job_destroy(samples->job);
	job_options_deinit(&samples->options);
	vec_free(&samples->of_location);
	vec_free(&samples->frames);
	arena_deinit(&samples->storage);
	free(samples);
}

static struct pm_error *describe_location(struct pm_samples *samples, uint32_t id)
{
	struct workspace *workspace = &samples->job->workspace;
	const struct profile *profile = &workspace->profile;
	TRY(symbolize(workspace->symbolizer, id));
	size_t count = profile->namings.at[id].frame_count;
	struct pm_frame *frames = arena_alloc(&samples->storage, count * sizeof(*frames));
	TRY_ALLOC(frames);
	for (size_t i = 0; i < count; i++) {
		const struct frame *frame = &profile_frames(profile, id)[i];
		const struct function *function = &profile->functions.at[frame->function];
		frames[i] = (struct pm_frame){
			function->is_unnamed ? NULL : profile_text(profile, function->name).at,
			profile->locations.at[id].module == NO_MODULE
				? NULL
				: profile_module_of(profile, id)->path,
			frame->file == NO_ID ? NULL : profile_text(profile, frame->file).at,
			frame->line,
			label_flags_of(profile, id, i) & FRAME_FLAGS,
			profile->locations.at[id].address,
		};
	}
	samples->of_location.at[id] = frames;
	return NULL;
}

static struct pm_error *gather_frames(struct pm_samples *samples, uint32_t leaf)
{
	const struct profile *profile = &samples->job->workspace.profile;
	TRY_ALLOC(vec_extend(&samples->of_location, profile->locations.count, 0));
	samples->frames.count = 0;
	for (uint32_t at = leaf; at != EMPTY_STACK; at = profile->stacks.at[at].caller) {
		uint32_t location = profile->stacks.at[at].location;
		if (profile_is_marker(profile, location))
			continue;
		if (!samples->of_location.at[location])
			TRY(describe_location(samples, location));
		for (size_t i = profile->namings.at[location].frame_count; i--;)
			TRY_ALLOC(
				vec_push(&samples->frames, &samples->of_location.at[location][i]));
	}
	return NULL;
}

struct pm_error *pm_samples_next(struct pm_samples *samples, const struct pm_sample **ret)
{
	const struct profile *profile = &samples->job->workspace.profile;
	const struct sample *sample;
	*ret = NULL;
	TRY(job_next_sample(samples->job, &sample));
	if (!sample)
		return NULL;
	TRY(gather_frames(samples, sample->stack));
	const struct event_kind *kind = &profile->kinds.at[sample->kind];
	const struct thread *thread = &profile->threads.at[sample->thread];
	samples->sample = (struct pm_sample){
		kind->name,
		kind->unit,
		thread->name == NO_ID ? NULL : profile_text(profile, thread->name).at,
		thread->pid,
		thread->tid,
		sample->cpu,
		sample->time,
		sample->count,
		sample->period,
		samples->frames.at,
		samples->frames.count,
		stack_is_cut(sample->end),
		stack_end_name(sample->end),
	};
	*ret = &samples->sample;
	return NULL;
}
