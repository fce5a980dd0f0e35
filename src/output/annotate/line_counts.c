#include "output/annotate/line_counts.h"

struct line_count line_count_at(const struct profile *profile, const struct frame *frame)
{
	if (frame->file == NO_ID || !frame->line)
		return (struct line_count){0};
	return (struct line_count){profile_text(profile, frame->file).at, frame->line};
}

int line_counts_compare(const void *left, const void *right)
{
	const struct line_count *a = left, *b = right;
	if (!a->file || !b->file)
		return COMPARE(!a->file, !b->file);
	return (a->file == b->file ? 0 : strcmp(a->file, b->file)) ?: COMPARE(a->line, b->line);
}

void line_counts_merge(line_count_vec *counts)
{
	vec_sort(counts, line_counts_compare);
	size_t kept = 0;
	vec_each(count, counts) {
		struct line_count *last = kept ? &counts->at[kept - 1] : NULL;
		if (last && line_counts_compare(last, count) == 0) {
			last->weight = saturating_add(last->weight, count->weight);
			last->samples = saturating_add(last->samples, count->samples);
		} else {
			counts->at[kept++] = *count;
		}
	}
	counts->count = kept;
}

static const struct frame *innermost_called(const struct profile *profile, uint32_t location,
					    uint32_t name)
{
	const struct frame *frames = profile_frames(profile, location);
	for (size_t i = profile->namings.at[location].frame_count; i--;) {
		if (profile->functions.at[frames[i].function].name == name)
			return &frames[i];
	}
	return NULL;
}

struct pm_error *line_counts_of_function(const struct summary *summary, const char *name,
					 line_count_vec *ret)
{
	const struct profile *profile = &summary->workspace->profile;
	uint32_t wanted = string_table_find(&profile->strings, text_of(name));
	summary_each(entry, summary) {
		if (entry->stack == EMPTY_STACK)
			continue;
		const struct frame *frame = innermost_called(
			profile, profile->stacks.at[entry->stack].location, wanted);
		if (!frame)
			continue;
		struct line_count count = line_count_at(profile, frame);
		count.weight = summary_weight(summary, entry);
		count.samples = entry->count;
		TRY_ALLOC(vec_push(ret, count));
	}
	line_counts_merge(ret);
	return NULL;
}
