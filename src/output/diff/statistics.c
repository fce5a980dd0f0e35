#include "output/diff/statistics.h"

#include <math.h>

#include "output/diff/quantiles.h"

// The chances of a false alarm among all items, and for the whole.
#define CHANCE_OF_ITEMS 0.02
#define CHANCE_OF_WHOLE 0.005

// Functions whose ratios differ by this much, beyond sampling error, have still changed alike.
#define ALIKE 0.02
// No function counts for more than one that is known this well, however hot it is.
#define BEST_PRECISION 0.05

enum {
	FEWEST_TESTED = 10,
	FEWEST_IN_WITNESS = 40,
	MOST_SHARED_FREEDOM = 40,
	// An item's variance between runs is its own if it is this many times the usual one.
	UNUSUAL = 3,
};

// An item's costs, each divided by the pace of its run.
struct moments {
	double mean[SIDE_COUNT];
	double period[SIDE_COUNT]; // what one sample adds to the mean
	double samples[SIDE_COUNT];
	double pooled;		  // the mean if both sides are alike
	double sampling_variance; // of the difference of the means, if they are alike
	double observed_variance; // of the same, from the spread between runs
	double inverse_runs;
};

static struct moments measure(const struct comparison *comparison, const double *pace,
			      const struct cost *by_run)
{
	struct moments m = {0};
	double usual[SIDE_COUNT] = {0}, own[SIDE_COUNT] = {0}, squares = 0;
	for (size_t i = 0; i < comparison->runs.count; i++) {
		const struct run *run = &comparison->runs.at[i];
		double scale = 1 / (pace ? pace[i] : 1) / (double)comparison->run_count[run->side];
		m.mean[run->side] += by_run[i].weight * scale;
		own[run->side] += by_run[i].variance * scale * scale;
		usual[run->side] += run->weight / run->samples * scale /
				    (double)comparison->run_count[run->side];
	}
	for (size_t i = 0; i < comparison->runs.count; i++)
		squares += pow(by_run[i].weight / (pace ? pace[i] : 1) -
				       m.mean[comparison->runs.at[i].side],
			       2);
	for (int side = 0; side < SIDE_COUNT; side++) {
		m.period[side] = MAX(usual[side], m.mean[side] ? own[side] / m.mean[side] : 0);
		m.samples[side] = m.mean[side] / m.period[side];
		m.inverse_runs += 1 / (double)comparison->run_count[side];
	}
	m.pooled = (m.samples[SIDE_BASE] + m.samples[SIDE_NEW]) /
		   (1 / m.period[SIDE_BASE] + 1 / m.period[SIDE_NEW]);
	m.sampling_variance = m.pooled * (m.period[SIDE_BASE] + m.period[SIDE_NEW]);
	m.observed_variance =
		comparison->runs.count > 2
			? squares / (double)(comparison->runs.count - 2) * m.inverse_runs
			: 0;
	return m;
}

// The normal curve flatters a few samples with a long period. The likelihood ratio does not.
static double likelihood_score(const struct moments *m)
{
	double sum = 0;
	for (int side = 0; side < SIDE_COUNT; side++)
		sum += m->samples[side] ? m->samples[side] * log(m->mean[side] / m->pooled) : 0;
	return sqrt(MAX(2 * sum, 0));
}

// A function, or all the small ones together, as evidence of what all code has in common.
struct witness {
	double log_ratio, error, say;
	const struct cost *by_run;
	bool agrees;
};

typedef VEC(struct witness) witness_vec;

static bool testify(const struct comparison *comparison, const struct cost *by_run,
		    struct witness *ret)
{
	struct moments m = measure(comparison, NULL, by_run);
	if (m.samples[SIDE_BASE] + m.samples[SIDE_NEW] < FEWEST_IN_WITNESS)
		return false;
	*ret = (struct witness){.by_run = by_run};
	if (!m.mean[SIDE_BASE] || !m.mean[SIDE_NEW])
		return true; // it has no say
	ret->log_ratio = log(m.mean[SIDE_NEW] / m.mean[SIDE_BASE]);
	ret->error = sqrt(m.sampling_variance) / m.pooled;
	ret->say = 1 / (pow(ret->error, 2) + pow(BEST_PRECISION, 2));
	return true;
}

static int compare_witnesses(const void *left, const void *right)
{
	return COMPARE(((const struct witness *)left)->log_ratio,
		       ((const struct witness *)right)->log_ratio);
}

// The least change that seven tenths of the witnesses have undergone.
static double first_guess(const witness_vec *witnesses, double all_say)
{
	double say = 0, low = 0, high = 0;
	vec_each(witness, witnesses) {
		low = say <= 0.3 * all_say && witness->say ? witness->log_ratio : low;
		high = say < 0.7 * all_say && witness->say ? witness->log_ratio : high;
		say += witness->say;
	}
	return low > 0 ? low : high < 0 ? high : 0;
}

// Sums up in STEADY the witnesses that changed alike, and says whether they are the most.
static bool find_steady(const struct comparison *comparison, witness_vec *witnesses,
			struct cost *steady)
{
	double all_say = 0, say = 0;
	size_t count = 0;
	vec_each(witness, witnesses)
		all_say += witness->say;
	vec_sort(witnesses, compare_witnesses);
	double centre = first_guess(witnesses, all_say);
	for (int round = 0; round < 4; round++) {
		double sum = 0;
		say = 0;
		count = 0;
		vec_each(witness, witnesses) {
			witness->agrees = witness->say && fabs(witness->log_ratio - centre) <
								  3 * witness->error + ALIKE;
			count += witness->agrees;
			say += witness->agrees ? witness->say : 0;
			sum += witness->agrees ? witness->say * witness->log_ratio : 0;
		}
		centre = say ? sum / say : centre;
	}
	vec_each(witness, witnesses) {
		for (size_t i = 0; witness->agrees && i < comparison->runs.count; i++)
			cost_add(&steady[i], witness->by_run[i]);
	}
	return count >= 2 && say > all_say / 2;
}

static void fit_pace(struct noise_model *model, const struct cost *steady)
{
	const struct comparison *comparison = model->comparison;
	struct moments m = measure(comparison, NULL, steady);
	model->is_common_significant = noise_model_judge_whole(model, steady).is_significant;
	// With one run a side, factoring out a ratio that is mere noise would only add to the
	// noise.
	if (!model->is_common_significant && !model->own_freedom)
		return;
	for (size_t i = 0; i < comparison->runs.count; i++) {
		if (!steady[i].weight)
			return;
	}
	for (size_t i = 0; i < comparison->runs.count; i++)
		model->pace[i] = steady[i].weight / m.mean[SIDE_NEW];
	model->common_ratio = m.mean[SIDE_NEW] / m.mean[SIDE_BASE];
	model->pace_variance = m.sampling_variance / pow(m.pooled, 2);
}

static void fit_spread(struct noise_model *model, const witness_vec *witnesses)
{
	double sum = 0, say = 0;
	size_t count = 0;
	vec_each(witness, witnesses) {
		if (!witness->say)
			continue;
		struct moments m = measure(model->comparison, model->pace, witness->by_run);
		double precision =
			1 / pow(m.sampling_variance / pow(m.pooled, 2) + pow(ALIKE, 2), 2);
		// One erratic function is judged by its own spread, and must not blunt all the
		// others.
		double observed = MIN(m.observed_variance,
				      4 * m.sampling_variance + pow(BEST_PRECISION * m.pooled, 2));
		sum += precision * (observed - m.sampling_variance) / pow(m.pooled, 2);
		say += precision;
		count++;
	}
	model->spread = say ? MAX(sum / say, 0) : 0;
	model->shared_freedom =
		MAX(MIN(model->own_freedom * (count - (count > 1)), MOST_SHARED_FREEDOM),
		    model->own_freedom);
}

struct pm_error *noise_model_fit(struct noise_model *model, const struct comparison *comparison,
				 const struct cost *selves, size_t count)
{
	size_t runs = comparison->runs.count;
	*model = (struct noise_model){comparison, calloc(runs, sizeof(double)),
				      calloc(runs, sizeof(double)), 1, .own_freedom = runs - 2};
	AUTO_FREE struct cost *small = calloc(2 * runs, sizeof(*small));
	TRY_ALLOC(model->pace && model->factor && small);
	for (size_t i = 0; i < runs; i++) {
		model->factor[i] = comparison_factor(comparison, &comparison->runs.at[i]);
		model->pace[i] = 1 / (model->factor[i] *
				      (double)comparison->run_count[comparison->runs.at[i].side]);
	}
	AUTO_VEC witness_vec witnesses = {0};
	struct witness witness;
	for (const struct cost *item = selves; item < selves + count * runs; item += runs) {
		bool is_large = testify(comparison, item, &witness);
		TRY_ALLOC(!is_large || vec_push(&witnesses, witness));
		for (size_t i = 0; !is_large && i < runs; i++)
			cost_add(&small[i], item[i]);
	}
	// Many small functions are many witnesses.
	for (size_t copies = count - witnesses.count > FEWEST_IN_WITNESS ? 2 : 1;
	     copies && testify(comparison, small, &witness); copies--)
		TRY_ALLOC(vec_push(&witnesses, witness));
	struct cost *steady = small + runs;
	if (!comparison->normalizes && find_steady(comparison, &witnesses, steady))
		fit_pace(model, steady);
	if (model->own_freedom)
		fit_spread(model, &witnesses);
	return NULL;
}

void noise_model_deinit(struct noise_model *model)
{
	free(model->pace);
	free(model->factor);
}

bool noise_model_can_test(const struct noise_model *model, const struct cost *by_run)
{
	struct moments m = measure(model->comparison, model->pace, by_run);
	return m.samples[SIDE_BASE] + m.samples[SIDE_NEW] >= FEWEST_TESTED;
}

void noise_model_expect(struct noise_model *model, size_t tests)
{
	double chance = CHANCE_OF_ITEMS / (double)MAX(tests, 1);
	model->critical_own = critical_value(chance, model->own_freedom);
	model->critical_shared = critical_value(chance, model->shared_freedom);
	model->critical_normal = critical_value(chance, 0);
}

static struct change costs_of(const struct noise_model *model, const struct cost *by_run)
{
	struct change change = {0};
	for (size_t i = 0; i < model->comparison->runs.count; i++)
		*(model->comparison->runs.at[i].side == SIDE_BASE ? &change.base : &change.new) +=
			by_run[i].weight * model->factor[i];
	return change;
}

struct change noise_model_judge(const struct noise_model *model, const struct cost *by_run)
{
	struct change change = costs_of(model, by_run);
	struct moments m = measure(model->comparison, model->pace, by_run);
	double usual = m.sampling_variance + model->spread * pow(m.pooled, 2);
	double critical = m.observed_variance > UNUSUAL * usual ? model->critical_own
								: model->critical_shared;
	change.excess = m.mean[SIDE_NEW] - m.mean[SIDE_BASE];
	change.margin = critical * sqrt(MAX(usual, m.observed_variance) +
					model->pace_variance * pow(m.pooled, 2));
	// Code that merely did not slow down with the rest has not become faster.
	double absolute = copysign(1, change.excess) * (change.new - change.base);
	change.is_significant = fabs(change.excess) > change.margin &&
				absolute > change.margin / 2 &&
				m.samples[SIDE_BASE] + m.samples[SIDE_NEW] >= FEWEST_TESTED &&
				likelihood_score(&m) > model->critical_normal;
	return change;
}

struct change noise_model_judge_whole(const struct noise_model *model, const struct cost *by_run)
{
	struct change change = costs_of(model, by_run);
	struct moments m = measure(model->comparison, NULL, by_run);
	if (model->comparison->normalizes)
		return change;
	change.excess = change.new - change.base;
	change.margin = MAX(critical_value(CHANCE_OF_WHOLE, 0) * sqrt(m.sampling_variance),
			    critical_value(CHANCE_OF_WHOLE, model->own_freedom) *
				    sqrt(m.observed_variance));
	change.is_significant = fabs(change.excess) > change.margin;
	return change;
}
