// Picks the event that aggregating outputs show. Periods of different events are never added up,
// except for the halves of one event on a hybrid CPU.
#pragma once

#include "pipeline/filter.h"

struct kind_total {
	uint64_t samples, period;
};

struct event_choice {
	VEC(struct kind_total) totals; // by kind, after the filters
	bool by_samples;
	bool is_silent; // no output depends on the choice
	// From the first input that has samples.
	const char *event, *unit, *input;
	bool has_samples;
};

// Marks the chosen kinds of the input that has just been read. Refuses one whose unit differs from
// that of the inputs before it.
struct pm_error *event_choice_make(struct event_choice *choice, const struct filter *filter,
				   const char *input);
