#include "output/call_tree.h"

#include "base/escape.h"
#include "base/memory.h"
#include "base/sort.h"

enum {
	FETCH_STRIDE = 12
};

struct builder {
	struct call_tree *tree;
	const struct summary *summary;
	const struct profile *profile;
	struct call_tree_options options;
	struct index node_index;
	struct id_map label_of_key;
	id_vec label_of_frame; // by row of profile.frames
	// The node of each stack, which holds only if that lies under the root at hand. Roots are
	// taken one after another, so those are the nodes from first_valid on.
	id_vec node_of_stack;
	uint32_t first_valid;
	id_vec path;
	struct writer spelling;
};

static void builder_deinit(struct builder *builder)
{
	index_deinit(&builder->node_index);
	id_map_deinit(&builder->label_of_key);
	vec_free(&builder->label_of_frame);
	vec_free(&builder->node_of_stack);
	vec_free(&builder->path);
	writer_deinit(&builder->spelling);
}

unsigned label_flags_of(const struct profile *profile, uint32_t location, size_t index)
{
	unsigned flags = profile->locations.at[location].flags;
	const struct module *module = profile_module_of(profile, location);
	uint32_t function = profile_frames(profile, location)[index].function;
	return (flags & FRAME_KERNEL || module->is_kernel ? LABEL_KERNEL : 0) |
	       (index ? LABEL_INLINED : 0) | (module->kind == MODULE_JIT ? LABEL_JIT : 0) |
	       (flags & FRAME_REPAIRED ? LABEL_REPAIRED : 0) |
	       (flags & FRAME_MARKER ? LABEL_MARKER : 0) |
	       (profile->functions.at[function].is_unnamed ? LABEL_UNNAMED : 0);
}

static const char *label_mark(unsigned flags)
{
	return flags & LABEL_REPAIRED  ? "_[r]"
	       : flags & LABEL_INLINED ? "_[i]"
	       : flags & LABEL_KERNEL  ? "_[k]"
	       : flags & LABEL_JIT     ? "_[j]"
				       : "";
}

static uint32_t add_folded_label(struct builder *builder, struct label label)
{
	struct call_tree *tree = builder->tree;
	struct writer *spelling = &builder->spelling;
	spelling->size = 0;
	write_printable(spelling, label.text);
	for (size_t i = 0; i < spelling->size; i++) {
		if (spelling->data[i] == ';')
			spelling->data[i] = ':';
	}
	if (builder->options.labelling == LABEL_FOLDED_WITH_MARKS)
		write_string(spelling, label_mark(label.flags));
	// Labels and spellings are added in step, so they have the same ids.
	uint32_t id = string_table_intern(&tree->spellings, writer_text(spelling));
	if (id == NO_ID || spelling->failure)
		return NO_ID;
	label.text = tree->spellings.texts.at[id];
	return id < tree->labels.count || vec_push(&tree->labels, label) ? id : NO_ID;
}

// OWNER is the function, or the string that names a thread.
static uint32_t find_label(struct builder *builder, uint32_t owner, unsigned flags)
{
	uint64_t key = id_pair(owner, flags);
	uint32_t id = id_map_get(&builder->label_of_key, key);
	if (id != NO_ID)
		return id;
	struct label label = {.function = flags & LABEL_THREAD ? NO_ID : owner, .flags = flags};
	label.text = flags & LABEL_THREAD ? profile_text(builder->profile, owner)
					  : profile_function_name(builder->profile, owner);
	if (!label.text.length)
		label.text = text_of("[unnamed]");
	if (builder->options.labelling != LABEL_BY_FUNCTION)
		id = add_folded_label(builder, label);
	else if (vec_push(&builder->tree->labels, label))
		id = builder->tree->labels.count - 1;
	return id != NO_ID && id_map_set(&builder->label_of_key, key, id) ? id : NO_ID;
}

static inline uint32_t find_child(struct builder *builder, uint32_t parent, uint32_t label)
{
	struct call_tree *tree = builder->tree;
	if (UNLIKELY(label == NO_ID))
		return NO_ID;
	// Most nodes have one child, which is found without hashing. The index has the others.
	uint32_t first = tree->nodes.at[parent].first_child;
	if (!first) {
		tree->nodes.at[parent].first_child = tree->nodes.count;
		return vec_push(&tree->nodes, (struct call_node){parent, label})
			       ? tree->nodes.count - 1
			       : NO_ID;
	}
	if (tree->nodes.at[first].label == label)
		return first;
	struct probe probe =
		index_probe(&builder->node_index, hash_pair(id_pair(parent, label), 0));
	for (uint32_t id; (id = index_next(&builder->node_index, &probe)) != NO_ID;) {
		if (tree->nodes.at[id].parent == parent && tree->nodes.at[id].label == label)
			return id;
	}
	uint32_t id = tree->nodes.count;
	bool added = vec_push(&tree->nodes, (struct call_node){parent, label}) &&
		     index_add(&builder->node_index, &probe, id);
	return added ? id : NO_ID;
}

static inline uint32_t frame_label(struct builder *builder, uint32_t location, size_t index)
{
	const struct profile *profile = builder->profile;
	size_t row = profile->namings.at[location].first_frame + index;
	uint32_t *label = &builder->label_of_frame.at[row];
	if (UNLIKELY(*label == NO_ID))
		*label = find_label(builder, profile->frames.at[row].function,
				    label_flags_of(profile, location, index));
	return *label;
}

// Stacks come mostly in order of id, but a new one can branch off anywhere. So the three loads that
// lead to its siblings are started for later stacks, each a stride before the next needs it.
// gcc drops a call to a function that only prefetches, unless it must inline it.
__attribute__((always_inline)) static inline void fetch_ahead(const struct builder *builder,
							      size_t stack)
{
	const struct stack *later = builder->profile->stacks.at + stack;
	const struct call_node *nodes = builder->tree->nodes.at;
	const uint32_t *known = builder->node_of_stack.at;
	if (stack + 3 * FETCH_STRIDE >= builder->node_of_stack.count)
		return;
	__builtin_prefetch(&known[later[3 * FETCH_STRIDE].caller]);
	__builtin_prefetch(&nodes[known[later[2 * FETCH_STRIDE].caller]]);
	__builtin_prefetch(&nodes[nodes[known[later[FETCH_STRIDE].caller]].first_child]);
}

static struct pm_error *add_stack(struct builder *builder, uint32_t root, uint32_t stack,
				  uint32_t *ret)
{
	const struct profile *profile = builder->profile;
	uint32_t *known = builder->node_of_stack.at;
	for (; stack != EMPTY_STACK && known[stack] < builder->first_valid;
	     stack = profile->stacks.at[stack].caller)
		TRY_ALLOC(vec_push(&builder->path, stack));
	uint32_t node = stack == EMPTY_STACK ? root : known[stack];
	while (builder->path.count) {
		stack = builder->path.at[--builder->path.count];
		fetch_ahead(builder, stack);
		uint32_t location = profile->stacks.at[stack].location;
		for (size_t i = 0; i < profile->namings.at[location].frame_count; i++)
			TRY_ID(node = find_child(builder, node, frame_label(builder, location, i)));
		known[stack] = node;
	}
	*ret = node;
	return NULL;
}

// The innermost call counts, so that a recursive function shows itself among its callers.
static struct pm_error *add_callers(struct builder *builder, uint32_t stack, uint32_t *ret)
{
	const struct profile *profile = builder->profile;
	*ret = NO_ID;
	for (; stack != EMPTY_STACK; stack = profile->stacks.at[stack].caller) {
		uint32_t location = profile->stacks.at[stack].location;
		for (size_t i = profile->namings.at[location].frame_count; i--;) {
			uint32_t function = profile_frames(profile, location)[i].function;
			if (*ret == NO_ID && text_is(profile_function_name(profile, function),
						     builder->options.callers_of))
				*ret = 0;
			if (*ret != NO_ID)
				TRY_ID(*ret = find_child(builder, *ret,
							 frame_label(builder, location, i)));
		}
	}
	return NULL;
}

static struct pm_error *add_entries(struct builder *builder)
{
	const struct summary *summary = builder->summary;
	AUTO_VEC VEC(struct keyed_id) by_name = {0};
	TRY_ALLOC(vec_reserve(&by_name, summary->entry_count));
	summary_each(entry, summary) {
		uint32_t name = builder->options.without_threads
					? NO_ID
					: builder->profile->threads.at[entry->thread].name;
		by_name.at[by_name.count++] = (struct keyed_id){name, entry - summary->entries};
	}
	TRY_ALLOC(vec_sort_by_key(&by_name));
	uint32_t root = 0;
	vec_each(item, &by_name) {
		if (item == by_name.at || item->key != item[-1].key) {
			root = item->key == NO_ID
				       ? 0
				       : find_child(builder, 0,
						    find_label(builder, item->key, LABEL_THREAD));
			TRY_ID(root);
			builder->first_valid = builder->tree->nodes.count;
		}
		uint32_t stack = summary->entries[item->id].stack;
		uint32_t *node = &builder->tree->node_of_entry[item->id];
		TRY(builder->options.callers_of ? add_callers(builder, stack, node)
						: add_stack(builder, root, stack, node));
	}
	return NULL;
}

// A sample with neither a frame nor a thread's name still needs a place.
static struct pm_error *place_bare_entries(struct builder *builder)
{
	struct profile *profile = &builder->summary->workspace->profile;
	for (size_t i = 0; i < builder->summary->entry_count; i++) {
		uint32_t *node = &builder->tree->node_of_entry[i];
		if (*node)
			continue;
		uint32_t function = profile_unnamed_function(profile, NO_MODULE);
		TRY_ID(function);
		TRY_ID(*node = find_child(builder, 0,
					  find_label(builder, function, LABEL_UNNAMED)));
	}
	return NULL;
}

struct pm_error *call_tree_build(struct call_tree *tree, const struct summary *summary,
				 struct call_tree_options options)
{
	const struct profile *profile = &summary->workspace->profile;
	AUTO(builder_deinit) struct builder builder = {tree, summary, profile, options};
	*tree = (struct call_tree){0};
	TRY_ALLOC(vec_extend(&builder.label_of_frame, profile->frames.count, 0xff) &&
		  vec_extend(&builder.node_of_stack, profile->stacks.count, 0) &&
		  index_reserve(&builder.node_index, profile->stacks.count / 8) &&
		  vec_reserve(&tree->nodes, profile->stacks.count) &&
		  vec_push(&tree->nodes, (struct call_node){NO_ID, NO_ID}));
	TRY_ALLOC(tree->node_of_entry = table_resize(NULL, summary->entry_count, sizeof(uint32_t)));
	TRY(add_entries(&builder));
	TRY(place_bare_entries(&builder));
	TRY_ALLOC(tree->self = table_create(tree->nodes.count, sizeof(uint64_t), 0));
	for (size_t i = 0; i < summary->entry_count; i++) {
		uint32_t node = tree->node_of_entry[i];
		if (node != NO_ID)
			tree->self[node] = saturating_add(
				tree->self[node], summary_weight(summary, &summary->entries[i]));
	}
	return NULL;
}

struct pm_error *call_tree_add_up(struct call_tree *tree)
{
	TRY_ALLOC(tree->total = table_resize(NULL, tree->nodes.count, sizeof(uint64_t)));
	memcpy(tree->total, tree->self, tree->nodes.count * sizeof(uint64_t));
	for (size_t node = tree->nodes.count; --node;) {
		uint64_t *parent = &tree->total[tree->nodes.at[node].parent];
		*parent = saturating_add(*parent, tree->total[node]);
	}
	return NULL;
}

void call_tree_deinit(struct call_tree *tree)
{
	vec_free(&tree->labels);
	vec_free(&tree->nodes);
	free(tree->node_of_entry);
	free(tree->self);
	free(tree->total);
	string_table_deinit(&tree->spellings);
}
