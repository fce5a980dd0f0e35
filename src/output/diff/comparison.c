#include "output/diff/comparison.h"

#include "base/sort.h"
#include "output/diff/matching.h"

// No run has this many samples, so weights that add up to more are periods.
#define MOST_SAMPLES 1e8

struct pm_error *comparison_init(struct comparison *comparison, struct notes notes)
{
	comparison->workspace.notes = notes;
	return profile_init(&comparison->workspace.profile);
}

void comparison_deinit(struct comparison *comparison)
{
	profile_deinit(&comparison->workspace.profile);
	tally_deinit(&comparison->tally);
	vec_free(&comparison->runs);
	writer_deinit(&comparison->scratch);
}

static uint32_t matching_location(struct comparison *comparison, const struct profile *from,
				  uint32_t function, unsigned flags)
{
	struct profile *profile = &comparison->workspace.profile;
	struct text name =
		matching_name(profile_function_name(from, function), &comparison->scratch);
	struct frame frame = {
		profile_function(profile, (struct function){profile_string(profile, name), NO_ID,
							    NO_MODULE}),
		NO_ID};
	if (comparison->scratch.failure || frame.function == NO_ID)
		return NO_ID;
	uint32_t id = profile_location(
		profile, (struct location){.variant = frame.function + 1, .flags = flags});
	bool is_named =
		id != NO_ID &&
		(profile->namings.at[id].frame_count ||
		 profile_name_location(profile, id,
				       (struct naming){.frame_count = 1, .symbol = NO_ID}, &frame));
	return is_named ? id : NO_ID;
}

// Inlined frames become frames of their own, since the other build may not inline them.
static struct pm_error *copy_stacks(struct comparison *comparison, const struct profile *from,
				    id_vec *ret)
{
	struct profile *profile = &comparison->workspace.profile;
	AUTO_VEC id_vec location_of_function = {0};
	TRY_ALLOC(vec_extend(ret, from->stacks.count, 0) &&
		  vec_extend(&location_of_function, from->functions.count, 0xff));
	for (size_t id = 1; id < from->stacks.count; id++) {
		struct stack stack = from->stacks.at[id];
		ret->at[id] = ret->at[stack.caller];
		for (size_t i = 0; i < from->namings.at[stack.location].frame_count; i++) {
			uint32_t function = profile_frames(from, stack.location)[i].function,
				 *location = &location_of_function.at[function];
			if (*location == NO_ID)
				TRY_ID(*location = matching_location(
					       comparison, from, function,
					       from->locations.at[stack.location].flags &
						       FRAME_MARKER));
			TRY_ID(ret->at[id] = profile_stack(profile, ret->at[id], *location));
		}
	}
	return NULL;
}

// A fixed period divides every weight. Failing that, the median errs towards too few samples.
static struct pm_error *guess_period(const struct summary *summary, struct run *run)
{
	AUTO_VEC u64_vec weights = {0};
	summary_each(entry, summary)
		TRY_ALLOC(!entry->period || vec_push(&weights, entry->period));
	TRY_ALLOC(vec_sort_by_key(&weights));
	uint64_t divisor = summary_common_divisor(summary);
	run->guessed_period = (double)(divisor >= 1000 ? divisor : weights.at[weights.count / 2]);
	run->samples = run->weight / run->guessed_period;
	return NULL;
}

static struct pm_error *check_run(struct comparison *comparison, const struct summary *summary)
{
	struct profile *profile = &comparison->workspace.profile;
	const char *name = summary->workspace->profile.origin.name;
	if (!summary->weight)
		return error_new(PM_ERROR_UNSUPPORTED, "%s: it has no samples to compare", name);
	if (!comparison->unit)
		TRY_ALLOC((comparison->unit = profile_keep(profile, text_of(summary->unit))) &&
			  (comparison->event = profile_keep(profile, text_of(summary->event))));
	if (strcmp(comparison->unit, summary->unit) == 0)
		return NULL;
	return error_new(PM_ERROR_UNSUPPORTED,
			 "cannot compare different units: %s counts %s, but %s counts %s (--event "
			 "chooses an event; --weight samples counts samples)",
			 comparison->runs.at[0].name, comparison->unit, name, summary->unit);
}

static struct pm_error *copy_entries(struct comparison *comparison, const struct summary *summary,
				     struct run *run)
{
	struct profile *profile = &comparison->workspace.profile;
	const struct profile *from = &summary->workspace->profile;
	AUTO_VEC id_vec stacks = {0};
	AUTO_VEC u64_vec thread_weights = {0};
	uint64_t heaviest = 0;
	TRY(copy_stacks(comparison, from, &stacks));
	summary_each(entry, summary) {
		struct thread thread = {(int32_t)comparison->runs.count, -1,
					from->threads.at[entry->thread].name};
		if (thread.name != NO_ID)
			TRY_ID(thread.name =
				       profile_string(profile, profile_text(from, thread.name)));
		struct tally_entry copy = {stacks.at[entry->stack], profile_thread(profile, thread),
					   -1, .count = entry->count,
					   .period = summary_weight(summary, entry)};
		if (run->guessed_period)
			copy.count = MAX((uint64_t)((double)copy.period / run->guessed_period), 1);
		TRY_ALLOC(copy.thread != NO_ID && tally_add(&comparison->tally, copy) &&
			  vec_extend(&thread_weights, (size_t)copy.thread + 1, 0));
		if ((thread_weights.at[copy.thread] += copy.period) > heaviest) {
			heaviest = thread_weights.at[copy.thread];
			run->main_thread = thread.name;
		}
	}
	return NULL;
}

struct pm_error *comparison_add(struct comparison *comparison, enum side side,
				const struct summary *summary)
{
	const struct origin *origin = &summary->workspace->profile.origin;
	TRY(check_run(comparison, summary));
	struct run run = {side, profile_keep(&comparison->workspace.profile, text_of(origin->name)),
			  (double)summary->weight, (double)MAX(summary->samples, 1),
			  .main_thread = NO_ID};
	TRY_ALLOC(run.name);
	if (origin->counts_are_weights && run.samples > MOST_SAMPLES) {
		TRY(guess_period(summary, &run));
		note_remark(&comparison->workspace.notes,
			    "%s: its counts look like periods, so %.0f is taken as one sample; "
			    "fold with --weight samples to be exact",
			    run.name, run.guessed_period);
	}
	TRY(copy_entries(comparison, summary, &run));
	TRY_ALLOC(tally_flush(&comparison->tally) && vec_push(&comparison->runs, run));
	comparison->run_count[side]++;
	return NULL;
}

struct summary comparison_summary(struct comparison *comparison)
{
	struct summary summary = {&comparison->workspace,
				  comparison->tally.entries.at,
				  comparison->tally.entries.count,
				  false,
				  comparison->event,
				  comparison->unit};
	summary_each(entry, &summary) {
		summary.samples = saturating_add(summary.samples, entry->count);
		summary.weight = saturating_add(summary.weight, entry->period);
	}
	return summary;
}

double comparison_factor(const struct comparison *comparison, const struct run *run)
{
	double base = 0;
	vec_each(other, &comparison->runs)
		base += other->side == SIDE_BASE
				? other->weight / (double)comparison->run_count[SIDE_BASE]
				: 0;
	return (comparison->normalizes ? base / run->weight : 1) /
	       (double)comparison->run_count[run->side];
}

bool comparison_shows_threads(const struct comparison *comparison)
{
	uint32_t first = comparison->runs.at[0].main_thread,
		 last = vec_last(&comparison->runs).main_thread;
	return first == last || first == NO_ID || last == NO_ID;
}
