// A profile's samples, summed up by stack. This is all that the aggregating outputs need.
#pragma once

#include "model/event.h"
#include "model/workspace.h"

struct tally_entry {
	uint32_t stack, thread;
	int32_t cpu; // -1 unless the job was asked to keep CPUs apart
	uint32_t kind : 24, end : 8;
	uint64_t count, period;
};

enum {
	TALLY_BATCH = 64
};

struct tally {
	// Added, but not yet among the entries: a batch misses the cache all at once.
	struct tally_entry pending[TALLY_BATCH];
	size_t pending_count;
	VEC(struct tally_entry) entries;
	// Most stacks have one entry, which this finds without hashing. The index has the others.
	id_vec first_of_stack;
	struct index index;
};

// KEY's count and period are added to the entry that agrees with it in all else.
MUST_CHECK bool tally_add(struct tally *tally, struct tally_entry key);

// Call this before reading the entries.
MUST_CHECK bool tally_flush(struct tally *tally);

void tally_deinit(struct tally *tally);

struct summary {
	struct workspace *workspace;	   // with every location named
	const struct tally_entry *entries; // of the chosen event, after the filters
	size_t entry_count;
	bool by_samples;   // weights are counts of samples, not periods
	const char *event; // the chosen event's name
	const char *unit;  // of the weights
	uint64_t samples, weight;
	uint64_t start_ns, end_ns; // of the first and last sample of any event, or 0
};

#define summary_each(entry, summary) \
	for (const struct tally_entry *entry = (summary)->entries; \
	     entry && entry < (summary)->entries + (summary)->entry_count; entry++)

static inline uint64_t summary_weight(const struct summary *summary,
				      const struct tally_entry *entry)
{
	return summary->by_samples ? entry->count : entry->period;
}

// 0 if it is not known.
static inline uint64_t summary_duration(const struct summary *summary)
{
	const struct origin *origin = &summary->workspace->profile.origin;
	return origin->has_times ? summary->end_ns - summary->start_ns : origin->duration_ns;
}

// The largest number that divides every weight; at least 1.
uint64_t summary_common_divisor(const struct summary *summary);
