#include "pipeline/choice.h"

#include <inttypes.h>

#include "base/writer.h"

enum {
	MOST_LISTED = 12
};

static bool same_family(const struct event_kind *a, const struct event_kind *b)
{
	return strcmp(a->family, b->family) == 0;
}

// The kind whose family has the most samples, or NO_ID if --event allows none.
static struct pm_error *find_main_kind(const struct event_choice *choice,
				       const struct filter *filter, uint32_t *ret)
{
	const struct profile *profile = &filter->workspace->profile;
	AUTO(string_table_deinit) struct string_table families = {0};
	AUTO_VEC u64_vec samples = {0};
	uint64_t most = 0;
	*ret = NO_ID;
	for (uint32_t kind = profile->first_kind; kind < profile->kinds.count; kind++) {
		if (profile->kinds.at[kind].is_default && filter_allows_kind(filter, kind)) {
			*ret = kind;
			break;
		}
		uint32_t family =
			string_table_intern(&families, text_of(profile->kinds.at[kind].family));
		TRY_ID(family);
		TRY_ALLOC(vec_extend(&samples, (size_t)family + 1, 0));
		samples.at[family] =
			saturating_add(samples.at[family], choice->totals.at[kind].samples);
		if (samples.at[family] > most ||
		    (*ret == NO_ID && filter_allows_kind(filter, kind))) {
			most = samples.at[family];
			*ret = kind;
		}
	}
	return NULL;
}

enum listing {
	LIST_ALL,
	LIST_CHOSEN,
	LIST_PASSED_OVER,
};

static size_t list_kinds(struct writer *out, const struct event_choice *choice,
			 const struct profile *profile, enum listing listing)
{
	size_t count = 0;
	for (uint32_t id = profile->first_kind; id < profile->kinds.count; id++) {
		const struct event_kind *kind = &profile->kinds.at[id];
		uint64_t samples = choice->totals.at[id].samples;
		if (listing != LIST_ALL &&
		    (!samples || kind->is_chosen != (listing == LIST_CHOSEN)))
			continue;
		if (count++ >= MOST_LISTED)
			continue;
		write_format(out, "%s%s", count > 1 ? ", " : "", kind->name);
		if (listing != LIST_ALL)
			write_format(out, " (%" PRIu64 " samples)", samples);
	}
	if (count > MOST_LISTED)
		write_format(out, " and %zu more", count - MOST_LISTED);
	return count;
}

static void explain(const struct event_choice *choice, const struct workspace *workspace,
		    const char *input)
{
	AUTO(writer_deinit) struct writer chosen = {0};
	AUTO(writer_deinit) struct writer others = {0};
	if (list_kinds(&chosen, choice, &workspace->profile, LIST_CHOSEN) > 1)
		note_remark(&workspace->notes,
			    "%s: showing together the halves of one event on a hybrid CPU: %s",
			    input, writer_text(&chosen).at);
	if (list_kinds(&others, choice, &workspace->profile, LIST_PASSED_OVER))
		note_remark(&workspace->notes, "%s: showing %s; --event can choose %s", input,
			    writer_text(&chosen).at, writer_text(&others).at);
}

static struct pm_error *adopt(struct event_choice *choice, const struct event_kind *kind,
			      bool has_samples, const char *input)
{
	const char *unit = choice->by_samples ? "samples" : kind->unit;
	if (!choice->has_samples) {
		choice->event = kind->family;
		choice->unit = unit;
		choice->input = input;
		choice->has_samples = has_samples;
	} else if (has_samples && strcmp(unit, choice->unit) != 0) {
		return error_new(
			PM_ERROR_UNSUPPORTED,
			"cannot merge inputs with different units: %s counts %s, but %s counts "
			"%s (--event chooses an event; --weight samples counts samples)",
			choice->input, choice->unit, input, unit);
	}
	return NULL;
}

struct pm_error *event_choice_make(struct event_choice *choice, const struct filter *filter,
				   const char *input)
{
	struct profile *profile = &filter->workspace->profile;
	TRY_ALLOC(vec_extend(&choice->totals, profile->kinds.count, 0));
	uint32_t main;
	TRY(find_main_kind(choice, filter, &main));
	if (main == NO_ID && filter->options->event) {
		AUTO(writer_deinit) struct writer all = {0};
		list_kinds(&all, choice, profile, LIST_ALL);
		return error_new(PM_ERROR_UNSUPPORTED, "%s: no event is called %s; it has: %s",
				 input, filter->options->event, writer_text(&all).at);
	}
	if (main == NO_ID)
		return NULL;
	for (uint32_t kind = profile->first_kind; kind < profile->kinds.count; kind++)
		profile->kinds.at[kind].is_chosen =
			same_family(&profile->kinds.at[kind], &profile->kinds.at[main]);
	if (!choice->is_silent)
		explain(choice, filter->workspace, input);
	return adopt(choice, &profile->kinds.at[main], choice->totals.at[main].samples > 0, input);
}
