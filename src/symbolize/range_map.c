#include "symbolize/range_map.h"

// The ranges that have begun, as a heap with the highest id on top.
typedef VEC(const struct id_range *) range_heap;

static bool heap_push(range_heap *heap, const struct id_range *range)
{
	if (!vec_push(heap, range))
		return false;
	size_t at = heap->count - 1;
	for (; at && heap->at[(at - 1) / 2]->id < range->id; at = (at - 1) / 2)
		heap->at[at] = heap->at[(at - 1) / 2];
	heap->at[at] = range;
	return true;
}

static void heap_pop(range_heap *heap)
{
	const struct id_range *last = heap->at[--heap->count];
	size_t at = 0;
	for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
		child += child + 1 < heap->count && heap->at[child + 1]->id > heap->at[child]->id;
		if (heap->at[child]->id <= last->id)
			break;
		heap->at[at] = heap->at[child];
	}
	heap->at[at] = last;
}

bool range_map_build(struct range_map *map, id_range_vec *ranges)
{
	AUTO_VEC range_heap open = {0};
	if (!vec_sort_by_key(ranges) || !vec_reserve(&map->pieces, ranges->count + 1))
		return false;
	uint32_t winner = NO_ID;
	for (size_t next = 0; next < ranges->count || open.count;) {
		// The winner can change only where a range starts, or where its own ends.
		uint64_t at = next < ranges->count ? ranges->at[next].start : UINT64_MAX;
		if (open.count)
			at = MIN(at, open.at[0]->end);
		while (open.count && open.at[0]->end <= at)
			heap_pop(&open);
		for (; next < ranges->count && ranges->at[next].start == at; next++) {
			if (ranges->at[next].end > at && !heap_push(&open, &ranges->at[next]))
				return false;
		}
		uint32_t id = open.count ? open.at[0]->id : NO_ID;
		if (id != winner && !vec_push(&map->pieces, (struct keyed_id){at, id}))
			return false;
		winner = id;
	}
	return true;
}
