// Works out how large a stack copy would have been enough. A cut sample needs all from its stack
// pointer to the top of its stack, which whole samples of the thread show, or else a data mapping.
#pragma once

#include "base/error.h"
#include "base/hash.h"
#include "model/event.h"

enum {
	// A record's size has 16 bits.
	LARGEST_STACK_COPY = 65528
};

struct cut_depth {
	uint64_t stack_pointer; // rounded down
	uint64_t samples;
	uint32_t thread;
};

struct copy_gauge {
	u64_vec top_of_thread; // 0 if no sample of it was whole
	u64_vec mapping_ends;
	VEC(struct cut_depth) depths;
	struct id_map known_ends, depth_of_key;
	uint64_t ended_at_page; // cut samples whose copy ended where a page does
};

struct copy_advice {
	uint32_t size;		// at most LARGEST_STACK_COPY
	uint64_t too_deep;	// samples for which even that is too little
	uint64_t stopped_early; // samples whose copy the kernel gave up on
	bool is_guess;		// the top of most stacks is unknown
};

struct pm_error *copy_gauge_see_event(struct copy_gauge *gauge, const struct event *event);
struct pm_error *copy_gauge_see_sample(struct copy_gauge *gauge, const struct sample *sample);

// RECORDED is the size that was used.
struct pm_error *copy_gauge_advise(struct copy_gauge *gauge, uint32_t recorded,
				   struct copy_advice *ret);

void copy_gauge_deinit(struct copy_gauge *gauge);
