#include "pipeline/spaces.h"

#include "base/sort.h"

struct mapping_list {
	size_t owners;
	VEC(struct mapping) sorted; // by start; they never overlap
};

static void list_release(struct mapping_list *list)
{
	if (list && !--list->owners) {
		vec_free(&list->sorted);
		free(list);
	}
}

static const struct mapping *list_find(const struct mapping_list *list, uint64_t address)
{
	size_t below = list ? vec_count_up_to(&list->sorted, address) : 0;
	const struct mapping *mapping = below ? &list->sorted.at[below - 1] : NULL;
	return mapping && address - mapping->start < mapping->size ? mapping : NULL;
}

static bool make_private(struct address_space *space)
{
	struct mapping_list *shared = space->mappings;
	if (shared && shared->owners == 1)
		return true;
	struct mapping_list *copy = calloc(1, sizeof(*copy));
	if (!copy ||
	    (shared && !vec_append(&copy->sorted, shared->sorted.at, shared->sorted.count))) {
		free(copy);
		return false;
	}
	copy->owners = 1;
	list_release(shared);
	space->mappings = copy;
	return true;
}

static uint64_t end_of(const struct mapping *mapping)
{
	return mapping->start + mapping->size;
}

// There is no record of unmapping: a new mapping replaces what it overlaps.
static struct pm_error *place(struct address_spaces *spaces, struct address_space *space,
			      struct mapping added)
{
	added.size = MIN(added.size, UINT64_MAX - added.start);
	if (!added.size)
		return NULL;
	const struct mapping_list *old = space->mappings;
	size_t first = old ? vec_count_up_to(&old->sorted, added.start) : 0;
	size_t beyond = old ? vec_count_up_to(&old->sorted, end_of(&added) - 1) : 0;
	first -= list_find(old, added.start) != NULL;
	if (first == beyond && added.module == NO_MODULE)
		return NULL;

	struct mapping pieces[3];
	size_t count = 0;
	if (first < beyond && old->sorted.at[first].start < added.start) {
		pieces[count] = old->sorted.at[first];
		pieces[count].size = added.start - pieces[count].start;
		count++;
	}
	if (added.module != NO_MODULE)
		pieces[count++] = added;
	if (first < beyond && end_of(&old->sorted.at[beyond - 1]) > end_of(&added)) {
		struct mapping right = old->sorted.at[beyond - 1];
		uint64_t covered = end_of(&added) - right.start;
		pieces[count++] = (struct mapping){right.start + covered, right.size - covered,
						   right.offset + covered, right.module};
	}

	TRY_ALLOC(make_private(space));
	__auto_type sorted = &space->mappings->sorted;
	TRY_ALLOC(vec_reserve(sorted, sorted->count + ARRAY_SIZE(pieces)));
	memmove(sorted->at + first + count, sorted->at + beyond,
		(sorted->count - beyond) * sizeof(added));
	memcpy(sorted->at + first, pieces, count * sizeof(added));
	sorted->count += count - (beyond - first);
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

static void space_deinit(struct address_space *space)
{
	list_release(space->mappings);
	list_release(space->before_exec);
	*space = (struct address_space){0};
}

static struct pm_error *fork_process(struct address_spaces *spaces, const struct event *event)
{
	TRY_ALLOC(process(spaces, event->pid) && process(spaces, event->parent_pid));
	struct address_space copy = *process(spaces, event->parent_pid);
	if (copy.mappings)
		copy.mappings->owners++;
	if (copy.before_exec)
		copy.before_exec->owners++;
	struct address_space *child = process(spaces, event->pid);
	space_deinit(child);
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
		list_release(space->before_exec);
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
	if (UNLIKELY(space && space->before_exec && space->mappings && context == CONTEXT_USER)) {
		list_release(TAKE(space->before_exec));
		space->generation = ++spaces->generations;
	}
	return space;
}

const struct mapping *address_spaces_find(const struct address_spaces *spaces,
					  const struct address_space *space, uint64_t address)
{
	const struct mapping *mapping = list_find(space->mappings, address);
	if (mapping)
		return mapping;
	if (space != &spaces->kernel)
		return list_find(space->before_exec, address);
	mapping = &spaces->kernel_image;
	return address >= mapping->start && address - mapping->start < mapping->size ? mapping
										     : NULL;
}

void address_spaces_clear(struct address_spaces *spaces)
{
	space_deinit(&spaces->kernel);
	vec_each(space, &spaces->processes)
		space_deinit(space);
	vec_free(&spaces->processes);
	id_map_deinit(&spaces->process_of_pid);
	*spaces = (struct address_spaces){.generations = spaces->generations};
}
