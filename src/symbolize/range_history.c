#include "symbolize/range_history.h"

static bool find_cuts(struct range_history *history, const id_range_vec *ranges)
{
	u64_vec *cuts = &history->cuts;
	vec_each(range, ranges) {
		if (!vec_push(cuts, range->start) || !vec_push(cuts, range->end))
			return false;
	}
	if (!vec_sort_by_key(cuts))
		return false;
	size_t distinct = 0;
	vec_each(cut, cuts) {
		if (!distinct || cuts->at[distinct - 1] != *cut)
			cuts->at[distinct++] = *cut;
	}
	cuts->count = distinct;
	return true;
}

// Node 1 is the root, the children of node N are 2N and 2N + 1, and the leaves come last.
static size_t leaf_at(const struct range_history *history, uint64_t address)
{
	return history->cuts.count + vec_count_up_to(&history->cuts, address) - 1;
}

// Until there is room for the lists, this only counts.
static void list_in_node(struct range_history *history, size_t node, uint32_t age)
{
	size_t at = history->list_ends.at[node]++;
	if (history->ages.count)
		history->ages.at[at] = age;
}

static void list_ranges(struct range_history *history, const id_range_vec *ranges)
{
	for (uint32_t age = 0; age < ranges->count; age++) {
		size_t low = leaf_at(history, ranges->at[age].start);
		size_t high = leaf_at(history, ranges->at[age].end);
		for (; low < high; low /= 2, high /= 2) {
			if (low & 1)
				list_in_node(history, low++, age);
			if (high & 1)
				list_in_node(history, --high, age);
		}
	}
}

bool range_history_build(struct range_history *history, const id_range_vec *ranges)
{
	if (ranges->count >= NO_ID || !find_cuts(history, ranges) ||
	    !vec_extend(&history->list_ends, 2 * history->cuts.count, 0))
		return false;
	list_ranges(history, ranges);
	size_t total = 0;
	vec_each(end, &history->list_ends) {
		total += *end;
		*end = total - *end;
	}
	if (!vec_extend(&history->ages, total, 0))
		return false;
	list_ranges(history, ranges);
	return true;
}

uint32_t range_history_find(const struct range_history *history, uint64_t address, size_t count)
{
	if (!history->ages.count || address < history->cuts.at[0])
		return NO_ID;
	int64_t latest = -1;
	for (size_t node = leaf_at(history, address); node; node /= 2) {
		size_t low = history->list_ends.at[node - 1], high = history->list_ends.at[node];
		while (low < high) {
			size_t middle = low + (high - low) / 2;
			if (history->ages.at[middle] >= count) {
				high = middle;
				continue;
			}
			latest = MAX(latest, (int64_t)history->ages.at[middle]);
			low = middle + 1;
		}
	}
	return (uint32_t)latest;
}

void range_history_deinit(struct range_history *history)
{
	vec_free(&history->cuts);
	vec_free(&history->list_ends);
	vec_free(&history->ages);
}
