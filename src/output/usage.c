#include "output/usage.h"

#include "object/store.h"

static struct pm_error *use_location(struct usage *usage, struct workspace *workspace,
				     struct location location)
{
	struct module_usage *used = &usage->modules.at[location.module];
	uint64_t address = frame_lookup_address(location.address, location.flags);
	if (!used->is_used) {
		const struct object *binary;
		TRY(object_store_binary(workspace->objects, location.module, &binary));
		*used = (struct module_usage){
			true, address, address, binary->elf,
			workspace->profile.modules.at[location.module]->build_id};
		if (!used->build_id.size && used->elf)
			used->build_id = used->elf->build_id;
	}
	used->lowest = MIN(used->lowest, address);
	used->highest = MAX(used->highest, address);
	return NULL;
}

struct pm_error *usage_find(struct usage *usage, const struct summary *summary)
{
	const struct profile *profile = &summary->workspace->profile;
	TRY_ALLOC(vec_extend(&usage->stacks, profile->stacks.count, 0) &&
		  vec_extend(&usage->locations, profile->locations.count, 0) &&
		  vec_extend(&usage->modules, profile->modules.count, 0));
	summary_each(entry, summary)
		usage->stacks.at[entry->stack] = true;
	for (size_t id = profile->stacks.count; --id;) {
		usage->stacks.at[profile->stacks.at[id].caller] |= usage->stacks.at[id];
		usage->locations.at[profile->stacks.at[id].location] |= usage->stacks.at[id];
	}
	for (size_t id = 0; id < profile->locations.count; id++) {
		if (usage->locations.at[id])
			TRY(use_location(usage, summary->workspace, profile->locations.at[id]));
	}
	return NULL;
}

void usage_deinit(struct usage *usage)
{
	vec_free(&usage->stacks);
	vec_free(&usage->locations);
	vec_free(&usage->modules);
}
