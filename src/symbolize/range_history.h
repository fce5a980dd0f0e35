// Address ranges that replace one another as time goes on: which one held an address back then?
//
// The ends of all ranges cut the address space into pieces, which are the leaves of a binary tree.
// A range is listed in the few nodes that together cover it, so however the ranges overlap, N of
// them take O(N log N) space at worst, and a look-up visits one node on each level.
#pragma once

#include "symbolize/range_map.h"

struct range_history {
	u64_vec cuts;	       // sorted; piece I starts at cut I
	VEC(size_t) list_ends; // by node: where its part of ages ends, and the next one's starts
	id_vec ages;	       // indexes of ranges, rising within each node
};

// RANGES are in the order in which they came to be; their ids play no part.
MUST_CHECK bool range_history_build(struct range_history *history, const id_range_vec *ranges);

// The index of the last among the first COUNT ranges that holds ADDRESS, or NO_ID.
uint32_t range_history_find(const struct range_history *history, uint64_t address, size_t count);

void range_history_deinit(struct range_history *history);
