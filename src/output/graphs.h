// The writers of flame graphs, for a caller that has its own tree and more to say about it.
#pragma once

#include "base/json.h"
#include "output/call_tree.h"
#include "output/tree_order.h"

// Writes the members that describe TREE, whose entries' threads and weights are SUMMARY's. A weight
// stands for SCALE times itself. RET gets the nodes after the root, in the page's order.
struct pm_error *page_write_tree(struct json *json, const struct summary *summary,
				 const struct call_tree *tree, double scale, visit_vec *ret);

// Stands in for the usual colours and figures.
struct svg_painter {
	const char *subtitle;
	void (*write_figures)(const struct svg_painter *painter, uint32_t node, struct writer *out);
	void (*write_fill)(const struct svg_painter *painter, uint32_t node, struct writer *out);
};

// TREE is added up. PAINTER may be NULL.
struct pm_error *svg_write(const struct summary *summary, const struct call_tree *tree,
			   const char *title, const struct svg_painter *painter,
			   struct writer *out);

// Writes a line for each stack, with the weight that each of COUNT columns gives its node.
struct pm_error *folded_write(const struct call_tree *tree, size_t entry_count,
			      const uint64_t *const *columns, size_t count, struct writer *out);
