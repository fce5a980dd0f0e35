// What changed: overall, for each function, and for each call path.
#pragma once

#include "output/call_tree.h"
#include "output/diff/statistics.h"

struct verdict {
	uint32_t id; // a function or a node
	const char *name;
	struct change self, total;
};

typedef VEC(struct verdict) verdict_vec;

struct verdicts {
	struct comparison *comparison;
	struct summary summary;
	struct noise_model model;
	struct change whole;
	verdict_vec functions; // the significant ones first, and then by the size of the change
	size_t significant;
};

struct pm_error *verdicts_reach(struct verdicts *verdicts, struct comparison *comparison);
void verdicts_deinit(struct verdicts *verdicts);

// One for each node of TREE, which was built from the verdicts' summary.
struct pm_error *verdicts_of_nodes(const struct verdicts *verdicts, const struct call_tree *tree,
				   verdict_vec *ret);

// The largest significant growth of the whole or of a function's self, in percent of the base's
// whole cost. CULPRIT is the function, or NULL.
double verdicts_worst_growth(const struct verdicts *verdicts, const char **culprit);

static inline bool verdict_is_significant(const struct verdict *verdict)
{
	return verdict->self.is_significant || verdict->total.is_significant;
}
