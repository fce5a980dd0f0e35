// How far a profile can be trusted: which stacks are whole, which frames have names, and why not.
#pragma once

#include "model/summary.h"

// The causes begin with the ends of a walk that was not whole, under the same numbers.
enum cause {
	CAUSE_NONE = END_WHOLE,
	CAUSE_NO_FRAME_POINTERS = END_COUNT,
	CAUSE_NO_SYMBOLS,
	CAUSE_COUNT,
};

struct blame {
	unsigned cause; // an enum cause or enum stack_end
	uint32_t module;
	uint32_t location; // that of its first sample
	uint64_t samples;
};

// All are counts of samples.
struct health {
	bool knows_ends; // false if the input cannot tell whole stacks from cut ones
	uint64_t complete, repaired;
	uint64_t cut;		// not complete, although a call graph was recorded
	uint64_t unnamed;	// with a frame that has no name; start-up code does not count
	uint64_t affected;	// cut, or unnamed, or both
	uint64_t skip_a_caller; // -g chains whose leaf has no frame; counted only with blames
	uint64_t of_cause[CAUSE_COUNT];
	VEC(struct blame) blames; // by cause and module, if asked for
};

struct pm_error *health_assess(struct health *health, const struct summary *summary,
			       bool with_blames);
void health_deinit(struct health *health);

// Gives one warning if more than a few stacks are cut short or unnamed.
struct pm_error *health_warn(const struct summary *summary);
