// Who has what mapped, at the present point of a recording.
//
// Each state of a space has a generation of its own, so what was worked out for an address holds
// while that stays the same.
#pragma once

#include "base/hash.h"
#include "model/profile.h"
#include "pipeline/mapping_tree.h"

struct address_space {
	struct mapping_tree mappings;
	// A sample inside exec still has the old program's user frames.
	struct mapping_tree before_exec;
	uint32_t generation;
	bool has_jitdump;
};

struct address_spaces {
	struct mapping_pool pool;
	struct address_space kernel;
	struct mapping kernel_image; // kept apart, since old recordings let it cover the modules
	VEC(struct address_space) processes;
	struct id_map process_of_pid;
	uint32_t generations;
};

// Takes in any event but a sample.
struct pm_error *address_spaces_apply(struct address_spaces *spaces, const struct profile *profile,
				      const struct event *event);

// The space in which a sample of PID ran, until the next call. NULL when memory runs out.
const struct address_space *address_spaces_enter(struct address_spaces *spaces, int32_t pid,
						 enum code_context context);

// NULL if nothing is mapped at ADDRESS.
const struct mapping *address_spaces_find(const struct address_spaces *spaces,
					  const struct address_space *space, uint64_t address);

// Forgets all mappings, but never reuses a generation.
void address_spaces_clear(struct address_spaces *spaces);
