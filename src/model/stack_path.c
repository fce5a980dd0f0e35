#include "model/stack_path.h"

uint32_t stack_path_intern(struct stack_path *path, struct profile *profile)
{
	struct path_step *steps = path->steps.at;
	for (size_t i = path->shared; i < path->steps.count; i++) {
		struct probe probe = index_probe(&profile->stack_index, id_pair(steps[i].hash, 0));
		uint32_t likely = index_next(&profile->stack_index, &probe);
		if (likely == NO_ID)
			break;
		__builtin_prefetch(&profile->stacks.at[likely]);
	}
	for (size_t i = path->shared; i < path->steps.count; i++) {
		steps[i].stack = profile_stack(profile, steps[i - 1].stack, steps[i].location);
		if (steps[i].stack == NO_ID)
			return NO_ID;
	}
	path->shared = path->steps.count;
	return vec_last(&path->steps).stack;
}
