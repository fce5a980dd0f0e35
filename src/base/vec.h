// Growable arrays. All zeros is an empty one. Growing moves the items, so hold indexes across it.
#pragma once

#include "base/macros.h"

#define VEC(type) \
	struct { \
		type *at; \
		size_t count, capacity; \
	}

typedef VEC(uint8_t) byte_vec;
typedef VEC(uint32_t) id_vec;
typedef VEC(uint64_t) u64_vec;
typedef VEC(const char *) string_vec;

// For a local vector, whose first member is the block to free.
#define AUTO_VEC AUTO(free_guard)

MUST_CHECK bool vec_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

#define vec_item_size(v) sizeof(__typeof__(*(v)->at))

// These give false when memory runs out, and then leave the vector as it was.
#define vec_reserve(v, wanted) \
	(LIKELY((wanted) <= (v)->capacity) || \
	 vec_grow(&(v)->at, &(v)->capacity, (wanted), vec_item_size(v)))

#define vec_push(v, ...) \
	(vec_reserve(v, (v)->count + 1) && ((v)->at[(v)->count] = (__VA_ARGS__), ++(v)->count))

#define vec_append(v, items, added) \
	((added) == 0 || (vec_reserve(v, (v)->count + (added)) && \
			  (memcpy((v)->at + (v)->count, (items), vec_item_size(v) * (added)), \
			   (v)->count += (added))))

// Lengthens V to at least WANTED items, setting each new byte to FILL.
#define vec_extend(v, wanted, fill) \
	(LIKELY((wanted) <= (v)->count) || \
	 (vec_reserve(v, wanted) && \
	  (memset((v)->at + (v)->count, fill, ((wanted) - (v)->count) * vec_item_size(v)), \
	   (v)->count = (wanted))))

#define vec_last(v) ((v)->at[(v)->count - 1])

#define vec_each(item, v) \
	for (__auto_type item = (v)->at; item && item < (v)->at + (v)->count; item++)

#define vec_sort(v, compare) \
	((v)->count > 1 ? qsort((v)->at, (v)->count, vec_item_size(v), compare) : (void)0)

#define vec_free(v) (free((v)->at), (v)->at = NULL, (v)->count = (v)->capacity = 0)
