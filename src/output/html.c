// The flame graph page: the viewer, with the profile inside it as JSON. viewer/ reads what this
// writes.
#include "base/json.h"
#include "base/memory.h"
#include "output/formats.h"
#include "output/graphs.h"
#include "output/health.h"
#include "output/viewer.h"

struct page {
	const struct summary *summary;
	const struct profile *profile;
	struct call_tree tree;
	struct json json;
	uint64_t weight_scale;
};

static struct pm_error *write_facts(struct page *page, const char *title)
{
	const struct summary *summary = page->summary;
	const struct origin *origin = &page->profile->origin;
	AUTO(health_deinit) struct health health = {0};
	TRY(health_assess(&health, summary, false));
	uint64_t duration = summary_duration(summary);
	struct json *json = &page->json;
	json_string(json, "title", title ? title : origin->name);
	json_string(json, "command", origin->command);
	json_string(json, "event", summary->event);
	json_string(json, "unit", summary->unit);
	json_uint(json, "samples", summary->samples);
	json_optional_uint(json, "whole", health.knows_ends, health.complete);
	json_uint(json, "unnamed", health.unnamed);
	json_optional_uint(json, "duration_ns", duration, duration);
	return NULL;
}

// For each function, the row of profile.frames through which the most weight passes.
static struct pm_error *find_hottest_frames(const struct page *page, id_vec *hottest)
{
	const struct profile *profile = page->profile;
	AUTO_VEC u64_vec of_stack = {0};
	AUTO_VEC u64_vec of_location = {0};
	AUTO_VEC u64_vec best = {0};
	TRY_ALLOC(vec_extend(hottest, profile->functions.count, 0xff));
	bool has_lines = false;
	vec_each(frame, &profile->frames)
		has_lines |= frame->file != NO_ID;
	if (!has_lines)
		return NULL;
	TRY_ALLOC(vec_extend(&of_stack, profile->stacks.count, 0) &&
		  vec_extend(&of_location, profile->locations.count, 0) &&
		  vec_extend(&best, profile->functions.count, 0));
	summary_each(entry, page->summary)
		of_stack.at[entry->stack] += summary_weight(page->summary, entry);
	for (size_t stack = profile->stacks.count; --stack;) {
		of_stack.at[profile->stacks.at[stack].caller] += of_stack.at[stack];
		of_location.at[profile->stacks.at[stack].location] += of_stack.at[stack];
	}
	for (size_t location = 0; location < profile->locations.count; location++) {
		const struct naming *naming = &profile->namings.at[location];
		for (size_t row = naming->first_frame;
		     row < naming->first_frame + naming->frame_count; row++) {
			const struct frame *frame = &profile->frames.at[row];
			if (frame->file != NO_ID &&
			    of_location.at[location] >= best.at[frame->function]) {
				best.at[frame->function] = of_location.at[location];
				hottest->at[frame->function] = row;
			}
		}
	}
	return NULL;
}

static void write_strings(struct json *json, const char *key, const struct string_table *table)
{
	json_open(json, key, '[');
	vec_each(text, &table->texts)
		json_text(json, NULL, *text);
	json_close(json, ']');
}

static struct pm_error *write_index(struct json *json, struct string_table *table, const char *text)
{
	uint32_t id = text ? string_table_intern(table, text_of(text)) : NO_ID;
	TRY_ALLOC(!text || id != NO_ID);
	json_int(json, NULL, text ? (int64_t)id : -1);
	return NULL;
}

static struct pm_error *write_frames(struct page *page)
{
	const struct profile *profile = page->profile;
	struct json *json = &page->json;
	AUTO(string_table_deinit) struct string_table modules = {0};
	AUTO(string_table_deinit) struct string_table files = {0};
	AUTO_VEC id_vec hottest = {0};
	TRY(find_hottest_frames(page, &hottest));
	json_open(json, "frames", '[');
	vec_each(label, &page->tree.labels) {
		bool is_function = label->function != NO_ID;
		uint32_t module =
			is_function ? profile->functions.at[label->function].module : NO_MODULE;
		uint32_t row = is_function ? hottest.at[label->function] : NO_ID;
		const char *name = module == NO_MODULE ? NULL : profile->modules.at[module]->name;
		json_open(json, NULL, '[');
		json_text(json, NULL, label->text);
		TRY(write_index(json, &modules,
				name && strcmp(name, "[unknown]") != 0 ? name : NULL));
		TRY(write_index(json, &files,
				row == NO_ID
					? NULL
					: profile_text(profile, profile->frames.at[row].file).at));
		json_uint(json, NULL, row == NO_ID ? 0 : profile->frames.at[row].line);
		json_uint(json, NULL, label->flags);
		json_close(json, ']');
	}
	json_close(json, ']');
	write_strings(json, "modules", &modules);
	write_strings(json, "files", &files);
	return NULL;
}

static void write_threads(struct page *page)
{
	struct json *json = &page->json;
	json_open(json, "threads", '[');
	vec_each(thread, &page->profile->threads) {
		json_open(json, NULL, '[');
		json_string(json, NULL,
			    thread->name == NO_ID ? NULL
						  : profile_text(page->profile, thread->name).at);
		json_int(json, NULL, thread->pid);
		json_int(json, NULL, thread->tid);
		json_close(json, ']');
	}
	json_close(json, ']');
}

// The entries that end in a node are a list: `first`, and from there `next`.
struct node_facts {
	uint32_t children, entries, first;
};

static void pack_node(const struct page *page, uint32_t label, const struct node_facts *facts,
		      const uint32_t *next, struct writer *out)
{
	write_varint(out, label);
	write_varint(out, facts->children);
	write_varint(out, facts->entries);
	for (uint32_t left = facts->entries, at = facts->first; left--; at = next[at]) {
		const struct tally_entry *entry = &page->summary->entries[at];
		write_varint(out, entry->thread);
		write_varint(out, entry->count);
		write_varint(out, summary_weight(page->summary, entry) / page->weight_scale);
	}
}

// The nodes in preorder, as LEB128 numbers: label, children, entries, and for each entry its
// thread, samples and weight.
static struct pm_error *pack_tree(const struct page *page, const visit_vec *visits,
				  struct writer *out)
{
	const struct call_tree *tree = &page->tree;
	size_t entry_count = page->summary->entry_count;
	AUTO_FREE struct node_facts *facts = table_create(tree->nodes.count, sizeof(*facts), 0);
	AUTO_FREE uint32_t *next = table_resize(NULL, entry_count, sizeof(*next));
	TRY_ALLOC(facts && next);
	for (size_t node = 1; node < tree->nodes.count; node++)
		facts[tree->nodes.at[node].parent].children++;
	for (size_t entry = 0; entry < entry_count; entry++) {
		struct node_facts *end = &facts[tree->node_of_entry[entry]];
		next[entry] = end->first;
		end->first = entry;
		end->entries++;
	}
	pack_node(page, 0, &facts[0], next, out);
	vec_each(visit, visits)
		pack_node(page, tree->nodes.at[visit->node].label, &facts[visit->node], next, out);
	return writer_check(out, "the call tree");
}

struct pm_error *page_write_tree(struct json *json, const struct summary *summary,
				 const struct call_tree *tree, double scale, visit_vec *ret)
{
	struct page page = {summary, &summary->workspace->profile, *tree, *json,
			    summary_common_divisor(summary)};
	AUTO(writer_deinit) struct writer packed = {0};
	TRY(call_tree_order(tree, summary->entry_count, ORDER_BY_NAME, ret));
	TRY(pack_tree(&page, ret, &packed));
	TRY(write_frames(&page));
	json_real(&page.json, "weight_scale", (double)page.weight_scale * scale);
	json_base64(&page.json, "tree", writer_text(&packed));
	*json = page.json;
	return NULL;
}

static struct pm_error *html_finish(struct output *output, const struct summary *summary)
{
	struct page page = {summary, &summary->workspace->profile, .json = {output->out}};
	AUTO(call_tree_deinit) struct call_tree tree = {0};
	AUTO_VEC visit_vec visits = {0};
	TRY(call_tree_build(&tree, summary, (struct call_tree_options){LABEL_BY_FUNCTION}));
	write_string(output->out, viewer_page_head);
	json_open(&page.json, NULL, '{');
	TRY(write_facts(&page, output->options->title));
	write_threads(&page);
	TRY(page_write_tree(&page.json, summary, &tree, 1, &visits));
	json_close(&page.json, '}');
	write_string(output->out, viewer_page_tail);
	return NULL;
}

const struct output_format html_output_format = {"html", ".html", .finish = html_finish};
