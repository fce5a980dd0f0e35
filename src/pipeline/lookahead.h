// Reads a few samples ahead, so that what each look-up needs is in the cache by its turn: a chain's
// slot, and for a new chain the slots and rows of its innermost stacks.
//
// Any other event ends the reading ahead until its own turn has come: its pointers last only until
// the source's next event, and it may change what later chains mean.
#pragma once

#include "model/source.h"
#include "pipeline/stacks.h"

enum {
	LOOKAHEAD_EVENTS = 16,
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
	size_t taken, prepared, read;
	bool is_blocked;
	bool prepares; // only if every sample will be resolved, since that adds locations
};

// RET lasts until the next call.
struct pm_error *lookahead_next(struct lookahead *lookahead, struct source *source,
				struct stack_builder *builder, struct queued_event **ret);

void lookahead_deinit(struct lookahead *lookahead);
