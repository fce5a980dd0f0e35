#include "output/top.h"

#include "base/escape.h"
#include "base/json.h"
#include "base/sort.h"
#include "output/amount.h"
#include "output/tree_order.h"

#define BOLD "\033[1m"
#define DIM "\033[2m"
#define RED "\033[31m"
#define YELLOW "\033[33m"
#define PLAIN "\033[0m"

enum {
	WIDEST_NAME_COLUMN = 60,
	NARROWEST_NAME = 24,
	NUMBER_COLUMNS = 38,
	DEEPEST_INDENT = 100,
};

struct table {
	const struct summary *summary;
	const struct top_options *options;
	struct ranking ranking;
	id_vec depths; // by row, for a tree
	size_t left_out;
};

static void table_deinit(struct table *table)
{
	ranking_deinit(&table->ranking);
	vec_free(&table->depths);
}

// Marks the MOST heaviest nodes. A parent weighs at least as much as its child and has the lower
// id, so it is marked too.
static struct pm_error *choose_nodes(const struct call_tree *tree, uint64_t most, byte_vec *chosen)
{
	AUTO_VEC VEC(struct keyed_id) heaviest = {0};
	for (size_t node = 1; node < tree->nodes.count; node++)
		TRY_ALLOC(vec_push(&heaviest, (struct keyed_id){~tree->total[node], node}));
	TRY_ALLOC(vec_sort_by_key(&heaviest) && vec_extend(chosen, tree->nodes.count, 0));
	for (size_t i = 0; i < heaviest.count && (!most || i < most); i++)
		chosen->at[heaviest.at[i].id] = true;
	return NULL;
}

static struct pm_error *build_tree(struct table *table)
{
	const struct profile *profile = &table->summary->workspace->profile;
	AUTO(call_tree_deinit) struct call_tree tree = {0};
	AUTO_VEC visit_vec visits = {0};
	AUTO_VEC byte_vec chosen = {0};
	struct call_tree_options shape = {LABEL_BY_FUNCTION, true, table->options->callers_of};
	TRY(call_tree_build(&tree, table->summary, shape));
	TRY(call_tree_add_up(&tree));
	TRY(call_tree_order(&tree, table->summary->entry_count, ORDER_BY_TOTAL, &visits));
	TRY(choose_nodes(&tree, table->options->most_rows, &chosen));
	vec_each(visit, &visits) {
		const struct label *label = &tree.labels.at[tree.nodes.at[visit->node].label];
		struct rank_row row = {
			label->text.at,
			profile->modules.at[profile->functions.at[label->function].module],
			label->function, tree.self[visit->node], tree.total[visit->node]};
		if (chosen.at[visit->node])
			TRY_ALLOC(vec_push(&table->ranking.rows, row) &&
				  vec_push(&table->depths, visit->depth - 1));
	}
	table->left_out = visits.count - table->depths.count;
	return NULL;
}

static struct pm_error *build_table(struct table *table)
{
	const struct top_options *options = table->options;
	if (options->callers_of)
		TRY(ranking_check_name(table->summary, options->callers_of));
	if (options->as_tree)
		return build_tree(table);
	TRY(options->callers_of
		    ? ranking_build_callers(&table->ranking, table->summary, options->callers_of)
		    : ranking_build(&table->ranking, table->summary, options->key));
	if (options->most_rows && table->ranking.rows.count > options->most_rows) {
		table->left_out = table->ranking.rows.count - options->most_rows;
		table->ranking.rows.count = options->most_rows;
	}
	return NULL;
}

static void write_json(const struct table *table, struct writer *out)
{
	const struct summary *summary = table->summary;
	struct json json = {out};
	json_open(&json, NULL, '{');
	json_uint(&json, "samples", summary->samples);
	json_uint(&json, "weight", summary->weight);
	json_string(&json, "event", summary->event);
	json_string(&json, "unit", summary->unit);
	json_open(&json, "rows", '[');
	for (size_t i = 0; i < table->ranking.rows.count; i++) {
		const struct rank_row *row = &table->ranking.rows.at[i];
		json_open(&json, NULL, '{');
		json_string(&json, "name", row->name);
		json_string(&json, "module", row->module ? row->module->name : NULL);
		json_uint(&json, "self", row->self);
		json_uint(&json, "total", row->total);
		if (table->options->as_tree) {
			json_uint(&json, "depth", table->depths.at[i]);
		} else {
			json_uint(&json, "self_samples", row->self_samples);
			json_uint(&json, "total_samples", row->total_samples);
		}
		json_close(&json, '}');
	}
	json_close(&json, ']');
	json_close(&json, '}');
	json_end_line(&json);
}

static const char *style(const struct table *table, const char *code)
{
	return table->options->colour ? code : "";
}

static size_t indent_of(const struct table *table, size_t row)
{
	return table->options->as_tree ? MIN(table->depths.at[row], DEEPEST_INDENT) : 0;
}

static void write_share(const struct table *table, uint64_t weight, bool stands_out,
			struct writer *out)
{
	double share = percent(weight, table->summary->weight);
	const char *colour = !stands_out ? "" : share >= 10 ? RED : share >= 2 ? YELLOW : "";
	write_format(out, "%s%6.2f%%%s %9s  ", style(table, colour), share,
		     style(table, *colour ? PLAIN : ""),
		     amount_of(weight, table->summary->unit).text);
}

static void write_heading(const struct table *table, size_t name_width, bool has_modules,
			  struct writer *out)
{
	static const char *const columns[] = {"function", "module", "line", "thread", "cpu"};
	const struct summary *summary = table->summary;
	write_format(out, "%s samples", amount_grouped(summary->samples).text);
	if (strcmp(summary->event, "samples") != 0) {
		write_string(out, " of ");
		write_printable(out, text_of(summary->event));
	}
	if (strcmp(summary->unit, "samples") != 0)
		write_format(out, ", %s in all", amount_of(summary->weight, summary->unit).text);
	if (table->options->callers_of) {
		write_string(out, "; callers of ");
		write_printable(out, text_of(table->options->callers_of));
	}
	write_format(out, "\n\n%s%17s  %17s  %-*s%s%s\n", style(table, BOLD), "self", "total",
		     has_modules ? (int)name_width : 0, columns[table->options->key],
		     has_modules ? "  module" : "", style(table, PLAIN));
}

static void write_text_table(const struct table *table, struct writer *out)
{
	const __auto_type rows = &table->ranking.rows;
	bool has_modules = false;
	size_t name_width = strlen("function"), module_width = 0;
	for (size_t i = 0; i < rows->count; i++) {
		const struct rank_row *row = &rows->at[i];
		name_width =
			MAX(name_width, indent_of(table, i) + printable_width(text_of(row->name)));
		if (row->function == NO_ID)
			continue;
		has_modules |= row->module->name[0] && strcmp(row->module->name, "[unknown]") != 0;
		module_width = MAX(module_width, printable_width(text_of(row->module->name)) + 2);
	}
	// Only a terminal gets names that are cut. Elsewhere a long one overflows its column.
	size_t columns = table->options->columns;
	size_t used = NUMBER_COLUMNS + (has_modules ? MAX(module_width, strlen("  module")) : 0);
	name_width = MIN(name_width,
			 columns ? MAX(columns, used + NARROWEST_NAME) - used : WIDEST_NAME_COLUMN);
	write_heading(table, name_width, has_modules, out);
	for (size_t i = 0; i < rows->count; i++) {
		const struct rank_row *row = &rows->at[i];
		size_t indent = indent_of(table, i);
		size_t room =
			columns ? MAX(name_width, indent + NARROWEST_NAME) - indent : SIZE_MAX;
		size_t width = indent + MIN(printable_width(text_of(row->name)), room);
		write_share(table, row->self, true, out);
		write_share(table, row->total, false, out);
		write_repeated(out, ' ', indent);
		write_printable_within(out, text_of(row->name), room);
		if (has_modules) {
			write_repeated(out, ' ', name_width - MIN(width, name_width) + 2);
			write_string(out, style(table, DIM));
			write_printable(out, text_of(row->module->name));
			write_string(out, style(table, PLAIN));
		}
		write_char(out, '\n');
	}
	if (table->left_out)
		write_format(out, "%s(%s more; -n 0 shows all)%s\n", style(table, DIM),
			     amount_grouped(table->left_out).text, style(table, PLAIN));
}

struct pm_error *top_write(const struct summary *summary, const struct top_options *options,
			   struct writer *out)
{
	AUTO(table_deinit) struct table table = {summary, options};
	TRY(build_table(&table));
	(options->json ? write_json : write_text_table)(&table, out);
	return NULL;
}
