#include "model/stack_path.h"

enum {
	// The slots of this many innermost frames are asked for together.
	STEPS_FETCHED = 6
};

void stack_path_fetch_slots(const struct stack_path *path, const struct profile *profile)
{
	for (size_t depth = path->steps.count - 1, left = STEPS_FETCHED; depth && left--; depth--)
		index_prefetch(&profile->stack_index, path->steps.at[depth].hash);
}

void stack_path_fetch_rows(const struct stack_path *path, const struct profile *profile)
{
	for (size_t depth = path->steps.count - 1, left = STEPS_FETCHED; depth && left--; depth--) {
		struct probe probe = index_probe(&profile->stack_index, path->steps.at[depth].hash);
		uint32_t likely = index_next(&profile->stack_index, &probe);
		if (likely != NO_ID) {
			__builtin_prefetch(&profile->stacks.at[likely]);
			break;
		}
	}
}

// The hash and the last location stand for the stack. Among a million stacks, the chance that any
// two hashes are equal is below one in ten million.
static uint32_t find(const struct profile *profile, const struct path_step *step)
{
	const struct stack *stacks = profile->stacks.at;
	struct probe probe = index_probe(&profile->stack_index, step->hash);
	uint32_t id;
	do
		id = index_next(&profile->stack_index, &probe);
	while (id != NO_ID &&
	       (stacks[id].hash != step->hash || stacks[id].location != step->location));
	return id;
}

uint32_t stack_path_intern(const struct stack_path *path, struct profile *profile)
{
	const struct path_step *steps = path->steps.at;
	size_t depth = path->steps.count - 1;
	uint32_t stack = NO_ID;
	while (depth && (stack = find(profile, &steps[depth])) == NO_ID)
		depth--;
	if (!depth)
		stack = path->root;
	while (stack != NO_ID && ++depth < path->steps.count)
		stack = profile_stack(profile, stack, steps[depth].location);
	return stack;
}
