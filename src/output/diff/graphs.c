// Differential flame graphs. Both sides lie in one tree, so code that vanished keeps its place.
#include <math.h>

#include "base/escape.h"
#include "output/diff/report.h"
#include "output/graphs.h"
#include "output/viewer.h"

struct graph {
	struct svg_painter painter;
	const struct verdicts *verdicts;
	struct call_tree tree;
	verdict_vec nodes;
	double scale; // a mean over runs need not be whole, so weights are in these parts of the
		      // unit
	struct writer title, headline;
};

static void graph_deinit(struct graph *graph)
{
	call_tree_deinit(&graph->tree);
	vec_free(&graph->nodes);
	writer_deinit(&graph->title);
	writer_deinit(&graph->headline);
}

static struct pm_error *graph_build(struct graph *graph, const struct verdicts *verdicts,
				    const struct report_options *options, enum labelling labelling)
{
	const struct comparison *comparison = verdicts->comparison;
	graph->verdicts = verdicts;
	graph->scale = verdicts->summary.weight < 1000000000 ? 1e-3 : 1;
	if (options->title)
		write_string(&graph->title, options->title);
	else
		write_format(&graph->title, "%s → %s", comparison->runs.at[0].name,
			     vec_last(&comparison->runs).name);
	diff_write_headline(verdicts, &graph->headline);
	TRY_ALLOC(!graph->title.failure && !graph->headline.failure);
	TRY(call_tree_build(
		&graph->tree, &verdicts->summary,
		(struct call_tree_options){labelling, !comparison_shows_threads(comparison)}));
	return verdicts_of_nodes(verdicts, &graph->tree, &graph->nodes);
}

static uint64_t whole_number(double value)
{
	return (uint64_t)MIN(value + 0.5, 0x1p62);
}

struct pm_error *diff_write_folded(const struct verdicts *verdicts,
				   const struct report_options *options, struct writer *out)
{
	AUTO(graph_deinit) struct graph graph = {0};
	TRY(graph_build(&graph, verdicts, options, LABEL_FOLDED));
	size_t count = graph.nodes.count;
	AUTO_FREE uint64_t *costs = calloc(count, SIDE_COUNT * sizeof(*costs));
	TRY_ALLOC(costs);
	vec_each(node, &graph.nodes) {
		costs[node->id] = whole_number(node->self.base);
		costs[count + node->id] = whole_number(node->self.new);
	}
	return folded_write(&graph.tree, verdicts->summary.entry_count,
			    (const uint64_t *const[]){costs, costs + count}, SIDE_COUNT, out);
}

// From -9 to 9, and 0 for noise. The page and the picture colour by it.
static int strength(const struct change *change)
{
	double part = fabs(change->excess) / MAX(change->base, change->new);
	return change->is_significant
		       ? (int)copysign(1 + round(8 * sqrt(MIN(part, 1))), change->excess)
		       : 0;
}

// Orange and blue, which all common kinds of colour blindness tell apart.
static void write_fill(const struct svg_painter *painter, uint32_t node, struct writer *out)
{
	static const uint8_t slower[] = {240, 128, 40}, faster[] = {80, 156, 232};
	int level = strength(&CONTAINER_OF(painter, struct graph, painter)->nodes.at[node].total);
	write_char(out, '#');
	for (size_t i = 0; i < 3; i++)
		write_format(out, "%02x",
			     level ? 255 - (255 - (level > 0 ? slower : faster)[i]) *
						     (abs(level) + 2) / 11
				   : 224);
}

static void write_figures(const struct svg_painter *painter, uint32_t node, struct writer *out)
{
	const struct graph *graph = CONTAINER_OF(painter, struct graph, painter);
	const struct change *total = &graph->nodes.at[node].total;
	write_format(out, "%s → %s", diff_amount(graph->verdicts, total->base, false).text,
		     diff_amount(graph->verdicts, total->new, false).text);
	if (total->base && total->new)
		write_format(out, ", %+.1f%%", 100 * (total->new / total->base - 1));
	else
		write_string(out, total->new ? ", new" : ", vanished");
	write_string(out, total->is_significant ? "" : ", not significant");
}

struct pm_error *diff_write_svg(const struct verdicts *verdicts,
				const struct report_options *options, struct writer *out)
{
	AUTO(graph_deinit) struct graph graph = {{NULL, write_figures, write_fill}};
	TRY(graph_build(&graph, verdicts, options, LABEL_BY_FUNCTION));
	vec_each(node, &graph.nodes)
		graph.tree.self[node->id] =
			whole_number((node->self.base + node->self.new) / graph.scale);
	TRY(call_tree_add_up(&graph.tree));
	write_string(&graph.headline,
		     " Orange: slower. Blue: faster. Grey: noise. Width: both sides.");
	graph.painter.subtitle = writer_text(&graph.headline).at;
	return svg_write(&verdicts->summary, &graph.tree, writer_text(&graph.title).at,
			 &graph.painter, out);
}

// A letter for the self and one for the total: "j" is noise.
static void write_strengths(struct writer *out, const struct verdict *verdict)
{
	write_char(out, (char)('j' + (verdict ? strength(&verdict->self) : 0)));
	write_char(out, (char)('j' + (verdict ? strength(&verdict->total) : 0)));
}

static struct pm_error *write_verdicts(struct graph *graph, const visit_vec *visits,
				       struct json *json)
{
	const struct verdicts *verdicts = graph->verdicts;
	AUTO_FREE const struct verdict **of_function = calloc(
		verdicts->comparison->workspace.profile.functions.count + 1, sizeof(*of_function));
	TRY_ALLOC(of_function);
	vec_each(verdict, &verdicts->functions)
		of_function[verdict->id] = verdict;
	json_open(json, "diff", '{');
	json_uint(json, "base_runs", verdicts->comparison->run_count[SIDE_BASE]);
	json_uint(json, "new_runs", verdicts->comparison->run_count[SIDE_NEW]);
	json_key(json, "nodes");
	write_char(json->out, '"');
	write_strengths(json->out, &graph->nodes.at[0]);
	vec_each(visit, visits)
		write_strengths(json->out, &graph->nodes.at[visit->node]);
	write_char(json->out, '"');
	json_key(json, "frames");
	write_char(json->out, '"');
	vec_each(label, &graph->tree.labels)
		write_strengths(json->out,
				label->function == NO_ID ? NULL : of_function[label->function]);
	write_char(json->out, '"');
	json_close(json, '}');
	return NULL;
}

// To the page, the two sides are two threads.
struct pm_error *diff_write_page(const struct verdicts *verdicts,
				 const struct report_options *options, struct writer *out)
{
	AUTO(graph_deinit) struct graph graph = {0};
	AUTO_VEC VEC(struct tally_entry) entries = {0};
	AUTO_VEC visit_vec visits = {0};
	struct summary sides = verdicts->summary;
	TRY(graph_build(&graph, verdicts, options, LABEL_BY_FUNCTION));
	TRY_ALLOC(vec_append(&entries, sides.entries, sides.entry_count));
	sides.entries = entries.at;
	vec_each(entry, &entries) {
		uint32_t run = comparison_run_of(verdicts->comparison, entry);
		entry->period = whole_number((double)entry->period * verdicts->model.factor[run] /
					     graph.scale);
		entry->thread = verdicts->comparison->runs.at[run].side;
	}
	struct json json = {out};
	write_string(out, viewer_page_head);
	json_open(&json, NULL, '{');
	json_text(&json, "title", writer_text(&graph.title));
	json_text(&json, "command", writer_text(&graph.headline));
	json_string(&json, "event", sides.event);
	json_string(&json, "unit", sides.unit);
	json_uint(&json, "samples", sides.samples);
	json_literal(&json, "threads", "[[\"before\",-1,-1],[\"after\",-1,-1]]");
	TRY(page_write_tree(&json, &sides, &graph.tree, graph.scale, &visits));
	TRY(write_verdicts(&graph, &visits, &json));
	json_close(&json, '}');
	write_string(out, viewer_page_tail);
	return NULL;
}
