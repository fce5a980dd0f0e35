// A summary's stacks merged by function, with inlined frames spelled out: what flame graphs and
// folded stacks show. A node's parent always has the lower id, and node 0 is the root.
#pragma once

#include "model/summary.h"

// The flame graph page knows these numbers.
enum label_flags {
	LABEL_KERNEL = 1,
	LABEL_INLINED = 2,
	LABEL_JIT = 4,
	LABEL_REPAIRED = 8,
	LABEL_MARKER = 16,
	LABEL_THREAD = 32,
	LABEL_UNNAMED = 64,
};

struct label {
	struct text text;
	uint32_t function; // NO_ID for a thread's name
	uint8_t flags;
};

enum labelling {
	LABEL_BY_FUNCTION, // one for each function and set of flags, with the name as it is
	LABEL_FOLDED,	   // one for each spelling in a folded line
	LABEL_FOLDED_WITH_MARKS,
};

struct call_tree_options {
	enum labelling labelling;
	bool without_threads;
	// Grows the tree the other way: from the functions of this name, through their callers.
	const char *callers_of;
};

struct call_node {
	uint32_t parent, label;
	uint32_t first_child; // or 0
};

struct call_tree {
	VEC(struct label) labels;
	VEC(struct call_node) nodes;
	uint32_t *node_of_entry; // where each entry of the summary ends, or NO_ID if it is left out
	uint64_t *self;		 // by node, in the summary's weight
	uint64_t *total;	 // by node, after call_tree_add_up
	struct string_table spellings;
};

// SUMMARY must outlive the tree.
struct pm_error *call_tree_build(struct call_tree *tree, const struct summary *summary,
				 struct call_tree_options options);
struct pm_error *call_tree_add_up(struct call_tree *tree);
void call_tree_deinit(struct call_tree *tree);

// The flags of frame INDEX, counted from the outermost, of a named location.
unsigned label_flags_of(const struct profile *profile, uint32_t location, size_t index);
