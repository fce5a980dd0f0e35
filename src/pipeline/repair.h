// Completes stacks that ran off the end of their copy, from other samples of the same thread.
//
// An activation is a function at one stack address in one thread. A first pass over the recording
// notes, for each, the return address that was seen above it. The second pass extends a cut stack
// one activation at a time, as long as all witnesses agree, and only if that leads to the root.
#pragma once

#include "pipeline/sites.h"

struct activation {
	uint64_t cfa;
	uint64_t code; // its function, or its location if that has no name
	uint32_t thread;
	uint32_t witnesses;
	uint32_t caller; // an activation; NO_ID at the root
	bool is_disputed;
	struct raw_frame caller_frame;
};

struct repairer {
	VEC(struct activation) activations;
	struct index index;
};

// FRAMES are a sample's user frames, as the unwinder gave them.
struct pm_error *repairer_learn(struct repairer *repairer, struct sites *sites, uint32_t thread,
				const struct raw_frame *frames, size_t count, enum stack_end end);

// Appends the inferred callers and makes END whole, or changes nothing.
struct pm_error *repairer_complete(struct repairer *repairer, struct sites *sites, uint32_t thread,
				   raw_frame_vec *frames, enum stack_end *end);

void repairer_deinit(struct repairer *repairer);
