#include "pipeline/mapping_tree.h"

#include <time.h>

#include "base/hash.h"

struct halves {
	uint32_t below, above;
};

static uint64_t end_of(const struct mapping *mapping)
{
	return mapping->start + mapping->size;
}

// The last mapping that starts at or before ADDRESS.
static const struct mapping *last_up_to(const struct mapping_pool *pool, uint32_t id,
					uint64_t address)
{
	const struct mapping *found = NULL;
	while (id) {
		const struct mapping_node *node = &pool->nodes.at[id];
		found = node->mapping.start <= address ? &node->mapping : found;
		id = node->mapping.start <= address ? node->above : node->below;
	}
	return found;
}

const struct mapping *mapping_tree_find(const struct mapping_pool *pool, struct mapping_tree tree,
					uint64_t address)
{
	const struct mapping *mapping = last_up_to(pool, tree.root, address);
	return mapping && address < end_of(mapping) ? mapping : NULL;
}

bool mapping_tree_overlaps(const struct mapping_pool *pool, struct mapping_tree tree,
			   struct mapping range)
{
	const struct mapping *last = last_up_to(pool, tree.root, end_of(&range) - 1);
	return last && end_of(last) > range.start;
}

// Gives 0 when memory runs out, which loses mappings but keeps the tree sound.
static uint32_t add_node(struct mapping_pool *pool, struct mapping_node node)
{
	uint32_t id = pool->first_free;
	if (id) {
		pool->first_free = pool->nodes.at[id].below;
		pool->nodes.at[id] = node;
		return id;
	}
	if (pool->nodes.count < NO_ID && vec_push(&pool->nodes, node))
		return pool->nodes.count - 1;
	pool->has_failed = true;
	return 0;
}

static uint32_t own(struct mapping_pool *pool, uint32_t stamp, uint32_t id)
{
	struct mapping_node copy = pool->nodes.at[id];
	if (!id || copy.stamp == stamp)
		return id;
	copy.stamp = stamp;
	return add_node(pool, copy);
}

// Those that start at ADDRESS go above.
static struct halves split(struct mapping_pool *pool, uint32_t stamp, uint32_t id, uint64_t address)
{
	id = own(pool, stamp, id);
	if (!id)
		return (struct halves){0};
	struct mapping_node node = pool->nodes.at[id];
	if (node.mapping.start < address) {
		struct halves rest = split(pool, stamp, node.above, address);
		pool->nodes.at[id].above = rest.below;
		return (struct halves){id, rest.above};
	}
	struct halves rest = split(pool, stamp, node.below, address);
	pool->nodes.at[id].below = rest.above;
	return (struct halves){rest.below, id};
}

static uint32_t join(struct mapping_pool *pool, uint32_t stamp, uint32_t below, uint32_t above)
{
	if (!below || !above)
		return below ?: above;
	bool below_leads = pool->nodes.at[below].priority > pool->nodes.at[above].priority;
	uint32_t id = own(pool, stamp, below_leads ? below : above);
	if (!id)
		return 0;
	uint32_t child = below_leads ? join(pool, stamp, pool->nodes.at[id].above, above)
				     : join(pool, stamp, below, pool->nodes.at[id].below);
	*(below_leads ? &pool->nodes.at[id].above : &pool->nodes.at[id].below) = child;
	return id;
}

// All that lies under a shared node is shared too.
static void release(struct mapping_pool *pool, uint32_t stamp, uint32_t id)
{
	if (!id || pool->nodes.at[id].stamp != stamp)
		return;
	release(pool, stamp, pool->nodes.at[id].below);
	release(pool, stamp, pool->nodes.at[id].above);
	pool->nodes.at[id].below = pool->first_free;
	pool->first_free = id;
}

static void append(struct mapping_pool *pool, struct mapping_tree *tree, struct mapping mapping)
{
	struct mapping_node node = {mapping, .priority = hash_pair(++pool->random, 0) >> 32,
				    .stamp = tree->stamp};
	if (mapping.size && mapping.module != NO_MODULE)
		tree->root = join(pool, tree->stamp, tree->root, add_node(pool, node));
}

static struct pm_error *prepare(struct mapping_pool *pool, struct mapping_tree *tree)
{
	if (!pool->nodes.count) {
		// An input that knew the priorities could make a tree into a list. Results do not
		// depend on them.
		struct timespec now;
		clock_gettime(CLOCK_REALTIME, &now);
		pool->random = hash_pair(now.tv_nsec, (uintptr_t)pool);
		TRY_ALLOC(vec_push(&pool->nodes, (struct mapping_node){0}));
	}
	if (!tree->stamp)
		tree->stamp = ++pool->stamps;
	return NULL;
}

struct pm_error *mapping_tree_place(struct mapping_pool *pool, struct mapping_tree *tree,
				    struct mapping added)
{
	TRY(prepare(pool, tree));
	const struct mapping *first = mapping_tree_find(pool, *tree, added.start);
	const struct mapping *last = mapping_tree_find(pool, *tree, end_of(&added) - 1);
	struct mapping left = first ? *first : added, right = last ? *last : added;
	uint64_t covered = end_of(&added) - right.start;
	left.size = added.start - left.start;
	right = (struct mapping){end_of(&added), right.size - covered, right.offset + covered,
				 right.module};

	struct halves outer = split(pool, tree->stamp, tree->root, left.start);
	struct halves inner = split(pool, tree->stamp, outer.above, end_of(&added));
	release(pool, tree->stamp, inner.below);
	tree->root = outer.below;
	append(pool, tree, left);
	append(pool, tree, added);
	append(pool, tree, right);
	tree->root = join(pool, tree->stamp, tree->root, inner.above);
	return pool->has_failed ? error_no_memory() : NULL;
}

void mapping_tree_clear(struct mapping_pool *pool, struct mapping_tree *tree)
{
	release(pool, tree->stamp, tree->root);
	*tree = (struct mapping_tree){0};
}
