// The runs of both sides, merged into one profile in which a function is just its name.
#pragma once

#include "base/writer.h"
#include "model/summary.h"

enum side {
	SIDE_BASE,
	SIDE_NEW,
	SIDE_COUNT,
};

struct run {
	enum side side;
	const char *name;
	double weight, samples;
	double guessed_period; // for an input that has only weights; otherwise 0
	uint32_t main_thread;  // the name of its heaviest thread, or NO_ID
};

struct comparison {
	struct workspace workspace; // a thread's pid is its run
	struct tally tally;
	VEC(struct run) runs;
	size_t run_count[SIDE_COUNT];
	const char *event, *unit;
	bool normalizes;
	struct writer scratch;
};

struct pm_error *comparison_init(struct comparison *comparison, struct notes notes);
void comparison_deinit(struct comparison *comparison);

// Copies what it needs. Refuses a run that has no samples, or another unit.
struct pm_error *comparison_add(struct comparison *comparison, enum side side,
				const struct summary *summary);

// Of all runs together. Its weights are its periods.
struct summary comparison_summary(struct comparison *comparison);

static inline uint32_t comparison_run_of(const struct comparison *comparison,
					 const struct tally_entry *entry)
{
	return comparison->workspace.profile.threads.at[entry->thread].pid;
}

// What a run's weights are multiplied by, so that their sum over a side is its cost for each run.
double comparison_factor(const struct comparison *comparison, const struct run *run);

// Whether stacks are to start with their thread's name. A renamed program would match nothing.
bool comparison_shows_threads(const struct comparison *comparison);
