// Address ranges that may overlap, flattened so that a look-up is one binary search. Where ranges
// overlap, the highest id wins. All zeros is an empty map.
#pragma once

#include "base/sort.h"

struct id_range {
	uint64_t start, end;
	uint32_t id;
};

typedef VEC(struct id_range) id_range_vec;

struct range_map {
	VEC(struct keyed_id) pieces; // each reaches to the next; a gap has NO_ID
};

// Sorts RANGES, which are not needed afterwards.
MUST_CHECK bool range_map_build(struct range_map *map, id_range_vec *ranges);

// NO_ID if no range holds ADDRESS.
static inline uint32_t range_map_find(const struct range_map *map, uint64_t address)
{
	size_t count = vec_count_up_to(&map->pieces, address);
	return count ? map->pieces.at[count - 1].id : NO_ID;
}

static inline void range_map_deinit(struct range_map *map)
{
	vec_free(&map->pieces);
}
