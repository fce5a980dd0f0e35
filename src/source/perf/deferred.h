// Joins deferred call chains. Newer kernels record a sample's kernel frames at once, with a cookie,
// and its user frames in a record of their own when the thread returns to user mode.
#pragma once

#include "model/event.h"
#include "source/perf/record.h"

struct held_sample {
	struct event event;
	u64_vec chain;
	uint64_t cookie;
	struct held_sample *next;
};

struct held_list {
	struct held_sample *first, *last;
};

struct deferred_chains {
	VEC(struct held_list) lists; // one for each thread that ever had a sample held
	struct id_map list_of_tid;
	struct held_list ready;
	struct held_sample *taken;
};

// Whether EVENT's chain ends in the marker for a deferred part, with or without a cookie.
static inline bool chain_is_deferred(struct bytes chain)
{
	const size_t word = sizeof(uint64_t);
	return (chain.size >= word &&
		load_u64(chain.data + chain.size - word, false) == CHAIN_USER_DEFERRED) ||
	       (chain.size >= 2 * word &&
		load_u64(chain.data + chain.size - 2 * word, false) == CHAIN_USER_DEFERRED);
}

struct pm_error *deferred_hold(struct deferred_chains *deferred, int32_t tid,
			       const struct event *event);

// Makes TID's samples ready: whole if they have COOKIE, and else without a user part.
struct pm_error *deferred_complete(struct deferred_chains *deferred, int32_t tid, uint64_t cookie,
				   struct perf_words user, bool swap);

// Makes all samples ready, without a user part.
void deferred_give_up(struct deferred_chains *deferred);

// There must be one ready. The event lasts until the next call.
void deferred_take(struct deferred_chains *deferred, struct event *ret);

void deferred_deinit(struct deferred_chains *deferred);
