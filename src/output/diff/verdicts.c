#include "output/diff/verdicts.h"

#include <math.h>

#include "output/tree_order.h"

// Each item's cost in each run, one item after another.
struct cost_table {
	size_t items, runs;
	struct cost *self, *total;
};

static void cost_table_deinit(struct cost_table *table)
{
	free(table->self);
	free(table->total);
}

static struct pm_error *sum_up_nodes(const struct verdicts *verdicts, const struct call_tree *tree,
				     struct cost_table *ret)
{
	size_t runs = verdicts->comparison->runs.count, nodes = tree->nodes.count;
	*ret = (struct cost_table){nodes, runs, calloc(nodes, runs * sizeof(struct cost)),
				   calloc(nodes, runs * sizeof(struct cost))};
	TRY_ALLOC(ret->self && ret->total);
	summary_each(entry, &verdicts->summary) {
		double weight = (double)entry->period;
		cost_add(&ret->self[tree->node_of_entry[entry - verdicts->summary.entries] * runs +
				    comparison_run_of(verdicts->comparison, entry)],
			 (struct cost){weight, weight * weight / (double)MAX(entry->count, 1)});
	}
	for (size_t cell = nodes * runs; cell--;) {
		cost_add(&ret->total[cell], ret->self[cell]);
		if (cell >= runs)
			cost_add(&ret->total[tree->nodes.at[cell / runs].parent * runs +
					     cell % runs],
				 ret->total[cell]);
	}
	return NULL;
}

// A recursive function's total is that of its outermost calls.
static struct pm_error *sum_up_functions(const struct verdicts *verdicts,
					 const struct call_tree *tree,
					 const struct cost_table *nodes, struct cost_table *ret)
{
	size_t runs = nodes->runs,
	       functions = verdicts->comparison->workspace.profile.functions.count + 1;
	*ret = (struct cost_table){functions - 1, runs,
				   calloc(functions, runs * sizeof(struct cost)),
				   calloc(functions, runs * sizeof(struct cost))};
	AUTO_FREE uint32_t *open_calls = calloc(functions, sizeof(*open_calls));
	AUTO_VEC visit_vec visits = {0};
	AUTO_VEC id_vec path = {0};
	TRY_ALLOC(ret->self && ret->total && open_calls);
	TRY(call_tree_order(tree, verdicts->summary.entry_count, ORDER_BY_NAME, &visits));
	vec_each(visit, &visits) {
		const struct label *label = &tree->labels.at[tree->nodes.at[visit->node].label];
		uint32_t function = label->flags & LABEL_MARKER ? functions - 1 : label->function;
		while (path.count >= visit->depth)
			open_calls[path.at[--path.count]]--;
		TRY_ALLOC(vec_push(&path, function));
		for (size_t i = 0; i < runs; i++) {
			cost_add(&ret->self[function * runs + i],
				 nodes->self[visit->node * runs + i]);
			if (!open_calls[function])
				cost_add(&ret->total[function * runs + i],
					 nodes->total[visit->node * runs + i]);
		}
		open_calls[function]++;
	}
	return NULL;
}

static struct pm_error *judge_table(struct noise_model model, const struct cost_table *table,
				    verdict_vec *ret)
{
	size_t runs = table->runs, tests = 0;
	for (size_t at = 0; at < table->items * runs; at += runs) {
		bool is_leaf = true;
		for (size_t i = at; i < at + runs; i++)
			is_leaf &= table->self[i].weight == table->total[i].weight;
		tests += noise_model_can_test(&model, table->self + at) +
			 (!is_leaf && noise_model_can_test(&model, table->total + at));
	}
	noise_model_expect(&model, tests);
	for (size_t id = 0; id < table->items; id++)
		TRY_ALLOC(vec_push(
			ret, (struct verdict){
				     id, NULL, noise_model_judge(&model, table->self + id * runs),
				     noise_model_judge(&model, table->total + id * runs)}));
	return NULL;
}

// A large total hides in its own noise a change that is plain in a callee. So a caller shares its
// callee's verdict if much of the change came through it, and shows in its total.
static void blame_callers(const struct noise_model *model, const struct call_tree *tree,
			  const struct cost_table *nodes, bool by_function, verdict_vec *verdicts)
{
	for (size_t node = tree->nodes.count; --node;) {
		uint32_t parent = tree->nodes.at[node].parent;
		if (!parent)
			continue;
		const struct verdict *callee =
			&verdicts->at[by_function
					      ? tree->labels.at[tree->nodes.at[node].label].function
					      : node];
		struct verdict *caller =
			&verdicts->at[by_function ? tree->labels.at[tree->nodes.at[parent].label]
							    .function
						  : parent];
		if (!callee->total.is_significant || caller->total.is_significant)
			continue;
		double through = noise_model_judge(model, nodes->total + node * nodes->runs).excess;
		caller->total.is_significant =
			through / callee->total.excess >= 0.25 &&
			caller->total.excess / through >= 0.5 &&
			(caller->total.new - caller->total.base) / through > 0;
	}
}

static int compare_verdicts(const void *left, const void *right)
{
	const struct verdict *a = left, *b = right;
	return COMPARE(b->self.is_significant, a->self.is_significant)
		       ?: COMPARE(b->total.is_significant, a->total.is_significant)
		       ?: COMPARE(fabs(b->self.new - b->self.base), fabs(a->self.new - a->self.base))
		       ?: COMPARE(fabs(b->total.new - b->total.base), fabs(a->total.new - a->total.base))
		       ?: strcmp(a->name, b->name);
}

struct pm_error *verdicts_reach(struct verdicts *verdicts, struct comparison *comparison)
{
	*verdicts = (struct verdicts){comparison, comparison_summary(comparison)};
	AUTO(call_tree_deinit) struct call_tree tree = {0};
	AUTO(cost_table_deinit) struct cost_table nodes = {0};
	AUTO(cost_table_deinit) struct cost_table functions = {0};
	TRY(call_tree_build(
		&tree, &verdicts->summary,
		(struct call_tree_options){LABEL_BY_FUNCTION, .without_threads = true}));
	TRY(sum_up_nodes(verdicts, &tree, &nodes));
	TRY(sum_up_functions(verdicts, &tree, &nodes, &functions));
	TRY(noise_model_fit(&verdicts->model, comparison, functions.self, functions.items));
	TRY(judge_table(verdicts->model, &functions, &verdicts->functions));
	blame_callers(&verdicts->model, &tree, &nodes, true, &verdicts->functions);
	verdicts->whole = noise_model_judge_whole(&verdicts->model, nodes.total);
	size_t kept = 0;
	vec_each(verdict, &verdicts->functions) {
		verdict->name =
			profile_function_name(&comparison->workspace.profile, verdict->id).at;
		if (!verdict->total.base && !verdict->total.new)
			continue;
		verdicts->significant += verdict_is_significant(verdict);
		verdicts->functions.at[kept++] = *verdict;
	}
	verdicts->functions.count = kept;
	vec_sort(&verdicts->functions, compare_verdicts);
	return NULL;
}

void verdicts_deinit(struct verdicts *verdicts)
{
	noise_model_deinit(&verdicts->model);
	vec_free(&verdicts->functions);
}

struct pm_error *verdicts_of_nodes(const struct verdicts *verdicts, const struct call_tree *tree,
				   verdict_vec *ret)
{
	AUTO(cost_table_deinit) struct cost_table nodes = {0};
	TRY(sum_up_nodes(verdicts, tree, &nodes));
	TRY(judge_table(verdicts->model, &nodes, ret));
	blame_callers(&verdicts->model, tree, &nodes, false, ret);
	ret->at[0].total = verdicts->whole;
	return NULL;
}

double verdicts_worst_growth(const struct verdicts *verdicts, const char **culprit)
{
	double worst = verdicts->whole.is_significant ? MAX(verdicts->whole.excess, 0) : 0;
	*culprit = NULL;
	vec_each(verdict, &verdicts->functions) {
		if (verdict->self.is_significant && verdict->self.excess >= worst) {
			worst = verdict->self.excess;
			*culprit = verdict->name;
		}
	}
	return 100 * worst / verdicts->whole.base;
}
