#include "output/ranking.h"

struct ranker {
	struct ranking *ranking;
	const struct summary *summary;
	const struct profile *profile;
	enum rank_key key;
	struct id_map row_of_key;
	struct string_table lines;
	id_vec row_of_frame;
	id_vec last_entry; // by row: the last entry that was added to its total
};

static void ranker_deinit(struct ranker *ranker)
{
	id_map_deinit(&ranker->row_of_key);
	string_table_deinit(&ranker->lines);
	vec_free(&ranker->row_of_frame);
	vec_free(&ranker->last_entry);
}

// ROW's name is NULL if making it ran out of memory.
static uint32_t add_row(struct ranker *ranker, uint64_t key, struct rank_row row)
{
	uint32_t id = ranker->ranking->rows.count;
	bool added = row.name && vec_push(&ranker->ranking->rows, row) &&
		     vec_push(&ranker->last_entry, NO_ID) &&
		     id_map_set(&ranker->row_of_key, key, id);
	return added ? id : NO_ID;
}

static uint32_t find_frame_row(struct ranker *ranker, const struct frame *frame)
{
	const struct profile *profile = ranker->profile;
	const struct function *function = &profile->functions.at[frame->function];
	struct rank_row row = {profile_text(profile, function->name).at,
			       profile->modules.at[function->module], frame->function};
	uint64_t key = frame->function;
	if (ranker->key == RANK_BY_MODULE) {
		key = function->module;
		row = (struct rank_row){row.module->name, row.module, NO_ID};
	} else if (ranker->key == RANK_BY_LINE && frame->file != NO_ID) {
		const uint32_t place[] = {frame->file, frame->line, function->module};
		uint32_t line = string_table_intern(
			&ranker->lines, (struct text){(const char *)place, sizeof(place)});
		if (line == NO_ID)
			return NO_ID;
		key = id_pair(1, line);
	}
	uint32_t id = id_map_get(&ranker->row_of_key, key);
	if (id != NO_ID)
		return id;
	if (key > UINT32_MAX)
		row.name = arena_printf(&ranker->ranking->names, "%s:%u",
					profile_text(profile, frame->file).at, frame->line);
	return add_row(ranker, key, row);
}

static uint32_t frame_row(struct ranker *ranker, uint32_t location, size_t index)
{
	size_t frame = ranker->profile->namings.at[location].first_frame + index;
	uint32_t *row = &ranker->row_of_frame.at[frame];
	if (*row == NO_ID)
		*row = find_frame_row(ranker, &ranker->profile->frames.at[frame]);
	return *row;
}

static uint32_t owner_row(struct ranker *ranker, const struct tally_entry *entry)
{
	uint64_t key = ranker->key == RANK_BY_CPU ? (uint32_t)entry->cpu : entry->thread;
	uint32_t id = id_map_get(&ranker->row_of_key, key);
	if (id != NO_ID)
		return id;
	const struct thread *thread = &ranker->profile->threads.at[entry->thread];
	const char *name = thread->name == NO_ID ? "[unknown]"
						 : profile_text(ranker->profile, thread->name).at;
	struct arena *names = &ranker->ranking->names;
	if (ranker->key == RANK_BY_CPU)
		name = entry->cpu < 0 ? "[unknown]" : arena_printf(names, "%d", entry->cpu);
	else if (thread->tid >= 0)
		name = arena_printf(names, "%s (%d)", name, thread->tid);
	return add_row(ranker, key, (struct rank_row){name, NULL, NO_ID});
}

static struct pm_error *charge(struct ranker *ranker, uint32_t id, const struct tally_entry *entry,
			       bool is_self)
{
	TRY_ID(id);
	struct rank_row *row = &ranker->ranking->rows.at[id];
	uint64_t weight = summary_weight(ranker->summary, entry);
	uint32_t number = entry - ranker->summary->entries;
	if (is_self) {
		row->self = saturating_add(row->self, weight);
		row->self_samples = saturating_add(row->self_samples, entry->count);
	}
	if (ranker->last_entry.at[id] != number) {
		ranker->last_entry.at[id] = number;
		row->total = saturating_add(row->total, weight);
		row->total_samples = saturating_add(row->total_samples, entry->count);
	}
	return NULL;
}

// So that the rows' self adds up to the whole.
static struct pm_error *charge_frameless(struct ranker *ranker, const struct tally_entry *entry)
{
	uint32_t function =
		profile_unnamed_function(&ranker->summary->workspace->profile, NO_MODULE);
	TRY_ID(function);
	return charge(ranker, find_frame_row(ranker, &(struct frame){function, NO_ID, 0}), entry,
		      true);
}

static struct pm_error *charge_stack(struct ranker *ranker, const struct tally_entry *entry)
{
	const struct profile *profile = ranker->profile;
	bool is_leaf = true;
	for (uint32_t at = entry->stack; at != EMPTY_STACK; at = profile->stacks.at[at].caller) {
		uint32_t location = profile->stacks.at[at].location;
		if (profile_is_marker(profile, location))
			continue;
		for (size_t i = profile->namings.at[location].frame_count; i--; is_leaf = false)
			TRY(charge(ranker, frame_row(ranker, location, i), entry, is_leaf));
	}
	return is_leaf ? charge_frameless(ranker, entry) : NULL;
}

static struct pm_error *charge_callers(struct ranker *ranker, const struct tally_entry *entry,
				       uint32_t name)
{
	const struct profile *profile = ranker->profile;
	bool calls_it = false;
	size_t depth = 0;
	for (uint32_t at = entry->stack; at != EMPTY_STACK; at = profile->stacks.at[at].caller) {
		uint32_t location = profile->stacks.at[at].location;
		for (size_t i = profile->namings.at[location].frame_count; i--; depth++) {
			if (calls_it)
				TRY(charge(ranker, frame_row(ranker, location, i), entry,
					   depth == 1));
			calls_it =
				profile->functions.at[profile_frames(profile, location)[i].function]
					.name == name;
		}
	}
	return NULL;
}

static int compare_names(const struct rank_row *a, const struct rank_row *b)
{
	int order = strcmp(a->name, b->name);
	return order || !a->module ? order : strcmp(a->module->path, b->module->path);
}

static int by_self(const void *left, const void *right)
{
	const struct rank_row *a = left, *b = right;
	if (a->self != b->self)
		return COMPARE(b->self, a->self);
	return a->total != b->total ? COMPARE(b->total, a->total) : compare_names(a, b);
}

static int by_total(const void *left, const void *right)
{
	const struct rank_row *a = left, *b = right;
	return a->total != b->total ? COMPARE(b->total, a->total) : by_self(a, b);
}

struct pm_error *ranking_build(struct ranking *ranking, const struct summary *summary,
			       enum rank_key key)
{
	AUTO(ranker_deinit)
	struct ranker ranker = {ranking, summary, &summary->workspace->profile, key};
	TRY_ALLOC(vec_extend(&ranker.row_of_frame, ranker.profile->frames.count, 0xff));
	summary_each(entry, summary) {
		if (key == RANK_BY_THREAD || key == RANK_BY_CPU)
			TRY(charge(&ranker, owner_row(&ranker, entry), entry, true));
		else
			TRY(charge_stack(&ranker, entry));
	}
	vec_sort(&ranking->rows, by_self);
	return NULL;
}

struct pm_error *ranking_build_callers(struct ranking *ranking, const struct summary *summary,
				       const char *name)
{
	AUTO(ranker_deinit) struct ranker ranker = {ranking, summary, &summary->workspace->profile};
	uint32_t string = string_table_find(&ranker.profile->strings, text_of(name));
	TRY_ALLOC(vec_extend(&ranker.row_of_frame, ranker.profile->frames.count, 0xff));
	summary_each(entry, summary)
		TRY(charge_callers(&ranker, entry, string));
	vec_sort(&ranking->rows, by_total);
	return NULL;
}

void ranking_deinit(struct ranking *ranking)
{
	vec_free(&ranking->rows);
	arena_deinit(&ranking->names);
}

struct pm_error *ranking_check_name(const struct summary *summary, const char *name)
{
	const struct profile *profile = &summary->workspace->profile;
	const char *similar = NULL;
	vec_each(function, &profile->functions) {
		const char *known = profile_text(profile, function->name).at;
		if (strcmp(known, name) == 0)
			return NULL;
		if (strcasestr(known, name) && (!similar || strlen(known) < strlen(similar)))
			similar = known;
	}
	vec_each(naming, &profile->namings) {
		if (naming->frame_count && naming->symbol != NO_ID &&
		    text_is(profile_text(profile, naming->symbol), name))
			return NULL;
	}
	return error_new(PM_ERROR_UNSUPPORTED, "%s: no sampled function is called %s%s%s%s",
			 profile->origin.name, name, similar ? "; did you mean " : "",
			 similar ? similar : "", similar ? "?" : "");
}
