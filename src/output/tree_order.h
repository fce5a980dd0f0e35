// Puts a call tree's nodes in the order in which they are shown, in linear time and without
// recursion: a stack can be deeper than ours.
#pragma once

#include "output/call_tree.h"

struct visit {
	uint32_t node;
	uint32_t depth : 31;  // the root's is 0
	uint32_t is_line : 1; // see ORDER_AS_FOLDED
};

typedef VEC(struct visit) visit_vec;

enum tree_order {
	ORDER_BY_NAME,
	ORDER_BY_TOTAL, // heaviest first, after call_tree_add_up
	// So that folded lines come out sorted bytewise. There "f", "f.cold" and "f;g" follow one
	// another, so a node has two visits: one for its own line, and one that leads to its
	// children. Each is left out if there is no such line or child.
	ORDER_AS_FOLDED,
};

// Parents come before their children. The root is left out.
struct pm_error *call_tree_order(const struct call_tree *tree, size_t entry_count,
				 enum tree_order order, visit_vec *ret);
