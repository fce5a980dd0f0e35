// Sorting and searching arrays whose items begin with a 64-bit key.
#pragma once

#include "base/vec.h"

struct keyed_id {
	uint64_t key;
	uint32_t id;
};

// Stable, and linear in COUNT. Gives false when memory runs out.
MUST_CHECK bool sort_by_key(void *items, size_t count, size_t item_size);

static inline uint64_t key_at(const void *items, size_t item_size, size_t index)
{
	uint64_t key;
	memcpy(&key, (const char *)items + index * item_size, sizeof(key));
	return key;
}

// How many of the sorted items have a key of at most KEY.
static inline size_t count_keys_up_to(const void *items, size_t count, size_t item_size,
				      uint64_t key)
{
	size_t low = 0;
	while (count) {
		size_t half = count / 2;
		bool beyond = key_at(items, item_size, low + half) <= key;
		low += beyond ? count - half : 0;
		count = half;
	}
	return low;
}

#define vec_sort_by_key(v) sort_by_key((v)->at, (v)->count, vec_item_size(v))
#define vec_count_up_to(v, key) count_keys_up_to((v)->at, (v)->count, vec_item_size(v), key)
