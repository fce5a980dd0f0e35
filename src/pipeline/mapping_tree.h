// Mappings that never overlap, by address. Placing one takes logarithmic time, and a fork none:
// trees are treaps that share their nodes until one is changed.
#pragma once

#include "base/error.h"
#include "model/event.h"
#include "model/module.h"

struct mapping_node {
	struct mapping mapping;
	uint32_t below, above; // a free node's next is below
	uint32_t priority, stamp;
};

// Holds the nodes of any number of trees. All zeros is an empty one.
struct mapping_pool {
	VEC(struct mapping_node) nodes; // the first stands for none
	uint32_t first_free, stamps;
	uint64_t random;
	bool has_failed;
};

// All zeros is an empty one.
struct mapping_tree {
	uint32_t root;
	uint32_t stamp; // nodes with this one are its own, and are changed in place
};

// What holds ADDRESS, or NULL. It lasts until the pool changes.
const struct mapping *mapping_tree_find(const struct mapping_pool *pool, struct mapping_tree tree,
					uint64_t address);

bool mapping_tree_overlaps(const struct mapping_pool *pool, struct mapping_tree tree,
			   struct mapping range);

// Replaces what ADDED overlaps. It is not empty, and does not wrap around. One of NO_MODULE leaves
// a hole.
struct pm_error *mapping_tree_place(struct mapping_pool *pool, struct mapping_tree *tree,
				    struct mapping added);

static inline struct mapping_tree mapping_tree_share(struct mapping_tree *tree)
{
	tree->stamp = 0;
	return *tree;
}

void mapping_tree_clear(struct mapping_pool *pool, struct mapping_tree *tree);
