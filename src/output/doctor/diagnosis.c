#include "output/doctor/diagnosis.h"

#include <math.h>

#include "base/memory.h"
#include "output/amount.h"

enum {
	// A few samples land in start-up code or in an exec in any recording.
	FEWEST_NOTABLE_SAMPLES = 5,
	FEWEST_USEFUL_SAMPLES = 100,
};

static bool is_notable(uint64_t samples, uint64_t all)
{
	return percent(samples, all) >= (samples >= FEWEST_NOTABLE_SAMPLES ? 1 : 5);
}

static struct pm_error *count_frames(struct diagnosis *diagnosis)
{
	const struct profile *profile = &diagnosis->summary->workspace->profile;
	struct counts {
		uint32_t frames, named;
	};
	AUTO_FREE struct counts *of_stack =
		table_create(profile->stacks.count, sizeof(*of_stack), 0);
	TRY_ALLOC(of_stack);
	for (size_t id = 1; id < profile->stacks.count; id++) {
		struct stack stack = profile->stacks.at[id];
		of_stack[id] = of_stack[stack.caller];
		if (profile_is_marker(profile, stack.location))
			continue;
		uint32_t function = profile_frames(profile, stack.location)->function;
		of_stack[id].frames++;
		of_stack[id].named += !profile->functions.at[function].is_unnamed;
	}
	summary_each(entry, diagnosis->summary) {
		diagnosis->frames += entry->count * of_stack[entry->stack].frames;
		diagnosis->named_frames += entry->count * of_stack[entry->stack].named;
	}
	return NULL;
}

static int compare_blames(const void *left, const void *right)
{
	const struct blame *a = left, *b = right;
	if (a->cause != b->cause)
		return COMPARE(a->cause, b->cause);
	return a->samples != b->samples ? COMPARE(b->samples, a->samples)
					: COMPARE(a->module, b->module);
}

static int compare_findings(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;
	return a->samples != b->samples ? COMPARE(b->samples, a->samples)
					: strcmp(a->cause, b->cause);
}

static const char *cause_name(unsigned cause)
{
	return cause == CAUSE_NO_FRAME_POINTERS ? "no-frame-pointers"
	       : cause == CAUSE_NO_SYMBOLS	? "no-symbols"
						: stack_end_name(cause);
}

// BLAMES all have one cause.
static struct pm_error *add_cause(struct diagnosis *diagnosis, const struct blame *blames,
				  size_t count)
{
	unsigned cause = blames->cause;
	struct finding finding = {cause_name(cause), NULL, diagnosis->health.of_cause[cause],
				  blames, count};
	if (!is_notable(finding.samples, diagnosis->summary->samples)) {
		TRY_ALLOC(vec_push(&diagnosis->minor, finding));
		return NULL;
	}
	AUTO(writer_deinit) struct writer advice = {0};
	TRY(advice_write(&advice, diagnosis, cause, &finding));
	TRY_ALLOC(finding.advice = arena_text(&diagnosis->storage, writer_text(&advice)));
	TRY_ALLOC(!advice.failure && vec_push(&diagnosis->findings, finding));
	return NULL;
}

// ADVICE is NULL if memory ran out.
static struct pm_error *add(struct diagnosis *diagnosis, const char *cause, uint64_t samples,
			    const char *advice)
{
	TRY_ALLOC(advice &&
		  vec_push(&diagnosis->findings, (struct finding){cause, advice, samples}));
	return NULL;
}

static struct pm_error *examine_recording(struct diagnosis *diagnosis)
{
	const struct origin *origin = &diagnosis->summary->workspace->profile.origin;
	uint64_t samples = diagnosis->summary->samples;
	if (origin->lost_samples)
		TRY(add(diagnosis, "lost-samples", origin->lost_samples,
			"The recorder could not keep up, so busy moments count for too little.\n"
			"Fix: give perf larger buffers (-m 16M), a lower rate (-F 499) or a faster "
			"disk."));
	if (origin->throttlings && is_notable(origin->throttlings, samples))
		TRY(add(diagnosis, "throttled", 0,
			arena_printf(&diagnosis->storage,
				     "The kernel paused sampling %s times; what that cost is not "
				     "known.\nFix: record at a lower rate (-F 999), or raise "
				     "kernel.perf_event_max_sample_rate.",
				     amount_grouped(origin->throttlings).text)));
	if (origin->is_truncated)
		TRY(add(diagnosis, "truncated-file", 0,
			"The file is cut short or damaged. All that is whole in it was read; how "
			"much is missing is not known.\nFix: stop the recorder with Ctrl-C, not "
			"kill -9; check for a full disk or a partial copy."));
	if (samples >= FEWEST_USEFUL_SAMPLES || origin->counts_are_weights)
		return NULL;
	return add(
		diagnosis, "too-few-samples", samples,
		arena_printf(&diagnosis->storage,
			     "With so few samples a share can be off by %.0f points.\nFix: record "
			     "for longer or at a higher rate (-F 9999); aim for a few thousand.",
			     100 / sqrt(MAX(samples, 1))));
}

struct pm_error *diagnosis_make(struct diagnosis *diagnosis, const struct summary *summary,
				struct copy_gauge *gauge)
{
	*diagnosis = (struct diagnosis){summary};
	TRY(health_assess(&diagnosis->health, summary, true));
	TRY(copy_gauge_advise(gauge, summary->workspace->profile.origin.stack_copy_size,
			      &diagnosis->copy));
	TRY(count_frames(diagnosis));
	__auto_type blames = &diagnosis->health.blames;
	vec_sort(blames, compare_blames);
	for (size_t first = 0, end = 0; first < blames->count; first = end) {
		while (end < blames->count && blames->at[end].cause == blames->at[first].cause)
			end++;
		TRY(add_cause(diagnosis, blames->at + first, end - first));
	}
	TRY(examine_recording(diagnosis));
	vec_sort(&diagnosis->findings, compare_findings);
	vec_sort(&diagnosis->minor, compare_findings);
	return NULL;
}

void diagnosis_deinit(struct diagnosis *diagnosis)
{
	health_deinit(&diagnosis->health);
	vec_free(&diagnosis->findings);
	vec_free(&diagnosis->minor);
	arena_deinit(&diagnosis->storage);
}
