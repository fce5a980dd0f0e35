// Reads a few samples ahead, so that their chains' slots are in the cache by their turn.
//
// Any other event ends the reading ahead until its own turn has come: its pointers last only until
// the source's next event, and it may change what later chains mean.
#pragma once

#include "model/source.h"
#include "pipeline/stacks.h"

enum {
	LOOKAHEAD_EVENTS = 8,
	LOOKAHEAD_CHAIN_BYTES = 2048,
};

struct queued_event {
	struct event event;
	struct chain_key key;
	uint8_t chain[LOOKAHEAD_CHAIN_BYTES];
};

// All zeros is an empty one.
struct lookahead {
	struct queued_event queue[LOOKAHEAD_EVENTS];
	size_t taken, read;
	bool is_blocked;
};

// RET lasts until the next call.
struct pm_error *lookahead_next(struct lookahead *lookahead, struct source *source,
				struct stack_builder *builder, struct queued_event **ret);
