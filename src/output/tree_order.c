#include "output/tree_order.h"

#include "base/memory.h"
#include "base/sort.h"

// An item is a node shifted left by one, with the low bit set for the visit to its own line.
// A key is the same for a label.

enum {
	HAS_CHILDREN = 1,
	HAS_LINE = 2,
};

static int byte_of_key(const struct label *label, uint32_t key, size_t index)
{
	if (index < label->text.length)
		return (uint8_t)label->text.at[index];
	return key & 1 ? -1 : ';';
}

static int compare_keys(const void *left, const void *right, void *labels)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	const struct label *first = (struct label *)labels + a / 2;
	const struct label *second = (struct label *)labels + b / 2;
	size_t common = MIN(first->text.length, second->text.length);
	int order = memcmp(first->text.at, second->text.at, common);
	if (!order)
		order = byte_of_key(first, a, common) - byte_of_key(second, b, common);
	if (!order)
		order = COMPARE(first->text.length, second->text.length);
	return order ? order : COMPARE(a, b);
}

static uint32_t *rank_keys(const struct call_tree *tree)
{
	size_t count = 2 * tree->labels.count;
	AUTO_FREE uint32_t *keys = table_resize(NULL, count, sizeof(*keys));
	uint32_t *ranks = keys ? table_resize(NULL, count, sizeof(*ranks)) : NULL;
	if (!ranks)
		return NULL;
	for (size_t i = 0; i < count; i++)
		keys[i] = i;
	qsort_r(keys, count, sizeof(*keys), compare_keys, tree->labels.at);
	for (size_t i = 0; i < count; i++)
		ranks[keys[i]] = i;
	return ranks;
}

static uint8_t *choose_visits(const struct call_tree *tree, size_t entry_count, bool as_folded)
{
	uint8_t *wanted = table_create(tree->nodes.count, 1, as_folded ? 0 : HAS_CHILDREN);
	if (!wanted || !as_folded)
		return wanted;
	for (size_t node = 1; node < tree->nodes.count; node++)
		wanted[tree->nodes.at[node].parent] = HAS_CHILDREN;
	for (size_t i = 0; i < entry_count; i++)
		wanted[tree->node_of_entry[i]] |= HAS_LINE;
	return wanted;
}

// The items, grouped by parent: those of a node lie from ends[node - 1] to ends[node].
struct families {
	uint32_t *ends;
	VEC(uint64_t) items; // each with its rank in the top half
};

static void families_deinit(struct families *families)
{
	free(families->ends);
	vec_free(&families->items);
}

static struct pm_error *group(const struct call_tree *tree, const uint8_t *wanted,
			      const uint32_t *ranks, bool as_folded, struct families *ret)
{
	size_t count = tree->nodes.count, start = 0;
	TRY_ALLOC(count < INT32_MAX && (ret->ends = table_create(count, sizeof(uint32_t), 0)));
	for (size_t node = 1; node < count; node++)
		ret->ends[tree->nodes.at[node].parent] += (wanted[node] & 1) + (wanted[node] >> 1);
	for (size_t node = 0; node < count; node++) {
		start += ret->ends[node];
		ret->ends[node] = start - ret->ends[node];
	}
	TRY_ALLOC(vec_reserve(&ret->items, start + 1));
	ret->items.count = start;
	for (size_t node = 1; node < count; node++) {
		struct call_node at = tree->nodes.at[node];
		if (wanted[node] & HAS_CHILDREN)
			ret->items.at[ret->ends[at.parent]++] =
				id_pair(ranks[2 * at.label + !as_folded], 2 * node);
		if (wanted[node] & HAS_LINE)
			ret->items.at[ret->ends[at.parent]++] =
				id_pair(ranks[2 * at.label + 1], 2 * node + 1);
	}
	return NULL;
}

static int compare_totals(const void *left, const void *right, void *totals)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
	const uint64_t *total = totals;
	int order = COMPARE(total[(uint32_t)b / 2], total[(uint32_t)a / 2]);
	return order ? order : COMPARE(a, b);
}

static bool sort_siblings(const struct call_tree *tree, enum tree_order order, uint64_t *items,
			  size_t count)
{
	if (count < 2)
		return true;
	if (order != ORDER_BY_TOTAL)
		return sort_by_key(items, count, sizeof(*items));
	qsort_r(items, count, sizeof(*items), compare_totals, tree->total);
	return true;
}

// A node's place follows from its parent's and from the sizes of the subtrees before it, so passes
// in order of id do the work of a depth-first walk, and their loads do not wait for one another.
struct pm_error *call_tree_order(const struct call_tree *tree, size_t entry_count,
				 enum tree_order order, visit_vec *ret)
{
	size_t count = tree->nodes.count;
	AUTO_FREE uint32_t *ranks = rank_keys(tree);
	AUTO_FREE uint8_t *wanted = choose_visits(tree, entry_count, order == ORDER_AS_FOLDED);
	// First the number of visits below each node, and then the place of the first of them.
	AUTO_FREE uint32_t *below = table_create(count, sizeof(*below), 0);
	AUTO(families_deinit) struct families families = {0};
	TRY_ALLOC(ranks && wanted && below);
	TRY(group(tree, wanted, ranks, order == ORDER_AS_FOLDED, &families));
	for (size_t node = count; --node;)
		below[tree->nodes.at[node].parent] +=
			below[node] + (wanted[node] & 1) + (wanted[node] >> 1);
	TRY_ALLOC(vec_reserve(ret, families.items.count + 1));
	ret->count = families.items.count;
	below[0] = 0;
	for (size_t node = 0, start = 0; node < count; start = families.ends[node++]) {
		uint64_t *items = families.items.at + start;
		size_t siblings = families.ends[node] - start;
		if (!siblings)
			continue;
		TRY_ALLOC(sort_siblings(tree, order, items, siblings));
		uint32_t place = below[node], depth = node ? ret->at[place - 1].depth + 1 : 1;
		for (size_t i = 0; i < siblings; i++) {
			uint32_t child = (uint32_t)items[i] / 2;
			ret->at[place++] = (struct visit){child, depth, items[i] & 1};
			if (items[i] & 1)
				continue;
			uint32_t size = below[child];
			below[child] = place;
			place += size;
		}
	}
	return NULL;
}
