// Interns a whole stack at once: begin, add its locations from the root on, and intern.
//
// Mostly only a stack's last few frames are new. So the search runs from the leaf outwards, and
// ends at the first stack that is known, which spares a look-up for each frame outside it.
#pragma once

#include "model/profile.h"

struct path_step {
	uint32_t location;
	uint64_t hash;
};

// All zeros is a fresh one. Free its steps.
struct stack_path {
	VEC(struct path_step) steps; // the first stands for the root
	uint32_t root;
};

// DEPTH is the most locations that will be added.
MUST_CHECK static inline bool stack_path_begin(struct stack_path *path,
					       const struct profile *profile, uint32_t root,
					       size_t depth)
{
	if (!vec_reserve(&path->steps, depth + 1))
		return false;
	path->root = root;
	path->steps.at[0] = (struct path_step){NO_ID, profile->stacks.at[root].hash};
	path->steps.count = 1;
	return true;
}

static inline void stack_path_add(struct stack_path *path, uint32_t location)
{
	struct path_step *step = &path->steps.at[path->steps.count++];
	*step = (struct path_step){location, stack_hash(step[-1].hash, location)};
}

// Hints that start fetching what interning will need; first the one, and later the other.
void stack_path_fetch_slots(const struct stack_path *path, const struct profile *profile);
void stack_path_fetch_rows(const struct stack_path *path, const struct profile *profile);

// NO_ID when memory runs out.
uint32_t stack_path_intern(const struct stack_path *path, struct profile *profile);
