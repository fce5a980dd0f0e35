// Tells a change in cost from noise. docs/diff.md states the method and its limits.
//
// An item is anything that has a cost in each run: a function's self or total, or a call path's.
#pragma once

#include "output/diff/comparison.h"

struct cost {
	double weight;
	double variance; // from sampling: the sum of its samples' squared periods
};

static inline void cost_add(struct cost *to, struct cost added)
{
	to->weight += added.weight;
	to->variance += added.variance;
}

// All are for one run, in the comparison's unit.
struct change {
	double base, new;
	double excess; // new less base, beyond what all code has in common
	double margin; // the interval is excess plus or minus this
	bool is_significant;
};

struct noise_model {
	const struct comparison *comparison;
	double *pace;	     // by run: what its costs are divided by
	double *factor;	     // by run: comparison_factor
	double common_ratio; // new over base, for all code alike
	bool is_common_significant;
	double pace_variance; // relative, of common_ratio
	double spread;	      // relative variance between runs, beyond that of sampling
	unsigned own_freedom, shared_freedom;
	double critical_own, critical_shared, critical_normal;
};

// SELVES holds each function's self cost in each run, one function after another.
struct pm_error *noise_model_fit(struct noise_model *model, const struct comparison *comparison,
				 const struct cost *selves, size_t count);
void noise_model_deinit(struct noise_model *model);

// Whether the item has enough samples ever to be significant, and so counts as a test.
bool noise_model_can_test(const struct noise_model *model, const struct cost *by_run);

// Sets the critical values, so that all TESTS together rarely raise a false alarm.
void noise_model_expect(struct noise_model *model, size_t tests);

struct change noise_model_judge(const struct noise_model *model, const struct cost *by_run);

// The same for the sum of all items, with nothing factored out.
struct change noise_model_judge_whole(const struct noise_model *model, const struct cost *by_run);
