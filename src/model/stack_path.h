// Interns a whole stack at once: begin, add its locations from the root on, and intern.
//
// A stack usually shares its outer frames with the one before, and skips their look-ups. The others
// miss the cache, so their slots are all asked for before the first is needed.
#pragma once

#include "model/profile.h"

struct path_step {
	uint32_t location, hash, stack;
};

// All zeros is a fresh one. Free its steps.
struct stack_path {
	VEC(struct path_step) steps; // the first is the root
	size_t shared;		     // this many steps are still those of the stack before
};

// DEPTH is the most locations that will be added.
MUST_CHECK static inline bool stack_path_begin(struct stack_path *path,
					       const struct profile *profile, uint32_t root,
					       size_t depth)
{
	if (!vec_reserve(&path->steps, depth + 1))
		return false;
	if (!path->shared || path->steps.at[0].stack != root) {
		path->steps.at[0] = (struct path_step){NO_ID, profile->stacks.at[root].hash, root};
		path->shared = 1;
	}
	path->steps.count = 1;
	return true;
}

static inline void stack_path_add(struct stack_path *path, const struct profile *profile,
				  uint32_t location)
{
	size_t depth = path->steps.count++;
	struct path_step *step = &path->steps.at[depth];
	if (depth < path->shared && step->location == location)
		return;
	path->shared = MIN(path->shared, depth);
	*step = (struct path_step){location, stack_hash(step[-1].hash, location)};
	index_prefetch(&profile->stack_index, id_pair(step->hash, 0));
}

// NO_ID when memory runs out.
uint32_t stack_path_intern(struct stack_path *path, struct profile *profile);
