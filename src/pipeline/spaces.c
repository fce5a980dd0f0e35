#include "pipeline/spaces.h"

// There is no record of unmapping: a new mapping replaces what it overlaps.
static struct pm_error *place(struct address_spaces *spaces, struct address_space *space,
			      struct mapping added)
{
	added.size = MIN(added.size, UINT64_MAX - added.start);
	if (!added.size || (added.module == NO_MODULE &&
			    !mapping_tree_overlaps(&spaces->pool, space->mappings, added)))
		return NULL;
	TRY(mapping_tree_place(&spaces->pool, &space->mappings, added));
	space->generation = ++spaces->generations;
	return NULL;
}

static struct address_space *process(struct address_spaces *spaces, int32_t pid)
{
	uint32_t row = id_map_get(&spaces->process_of_pid, (uint32_t)pid);
	if (LIKELY(row != NO_ID))
		return &spaces->processes.at[row];
	bool added =
		vec_push(&spaces->processes, (struct address_space){0}) &&
		id_map_set(&spaces->process_of_pid, (uint32_t)pid, spaces->processes.count - 1);
	return added ? &vec_last(&spaces->processes) : NULL;
}

static struct pm_error *fork_process(struct address_spaces *spaces, const struct event *event)
{
	TRY_ALLOC(process(spaces, event->pid) && process(spaces, event->parent_pid));
	struct address_space *parent = process(spaces, event->parent_pid);
	struct address_space *child = process(spaces, event->pid), copy = *parent;
	copy.mappings = mapping_tree_share(&parent->mappings);
	copy.before_exec = mapping_tree_share(&parent->before_exec);
	mapping_tree_clear(&spaces->pool, &child->mappings);
	mapping_tree_clear(&spaces->pool, &child->before_exec);
	*child = copy;
	return NULL;
}

static struct pm_error *map_kernel(struct address_spaces *spaces, const struct profile *profile,
				   struct mapping mapping)
{
	if (profile->modules.at[mapping.module]->kind != MODULE_KERNEL)
		return place(spaces, &spaces->kernel, mapping);
	// A user who may not see kernel addresses records the kernel as empty.
	if (!mapping.size)
		mapping.size = UINT64_MAX - mapping.start;
	spaces->kernel_image = mapping;
	spaces->kernel.generation = ++spaces->generations;
	return NULL;
}

struct pm_error *address_spaces_apply(struct address_spaces *spaces, const struct profile *profile,
				      const struct event *event)
{
	if (event->type == EVENT_FORK)
		return fork_process(spaces, event);
	if (event->type == EVENT_MAPPING && event->pid == KERNEL_PID)
		return map_kernel(spaces, profile, event->mapping);
	struct address_space *space = process(spaces, event->pid);
	TRY_ALLOC(space);
	if (event->type == EVENT_MAPPING)
		return place(spaces, space, event->mapping);
	if (event->type == EVENT_EXEC) {
		mapping_tree_clear(&spaces->pool, &space->before_exec);
		*space = (struct address_space){.before_exec = space->mappings};
	}
	space->has_jitdump |= event->type == EVENT_JITDUMP;
	space->generation = ++spaces->generations;
	return NULL;
}

const struct address_space *address_spaces_enter(struct address_spaces *spaces, int32_t pid,
						 enum code_context context)
{
	struct address_space *space = process(spaces, pid);
	if (UNLIKELY(space && space->before_exec.root && space->mappings.root &&
		     context == CONTEXT_USER)) {
		mapping_tree_clear(&spaces->pool, &space->before_exec);
		space->generation = ++spaces->generations;
	}
	return space;
}

const struct mapping *address_spaces_find(const struct address_spaces *spaces,
					  const struct address_space *space, uint64_t address)
{
	const struct mapping *mapping = mapping_tree_find(&spaces->pool, space->mappings, address);
	if (mapping)
		return mapping;
	if (space != &spaces->kernel)
		return mapping_tree_find(&spaces->pool, space->before_exec, address);
	mapping = &spaces->kernel_image;
	return address >= mapping->start && address - mapping->start < mapping->size ? mapping
										     : NULL;
}

void address_spaces_clear(struct address_spaces *spaces)
{
	vec_free(&spaces->pool.nodes);
	vec_free(&spaces->processes);
	id_map_deinit(&spaces->process_of_pid);
	*spaces = (struct address_spaces){.generations = spaces->generations};
}
