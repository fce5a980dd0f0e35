// Gathers what a sample record says about its stack: a call chain, the CPU's own record of calls,
// or registers and a copy of the stack.
#pragma once

#include "model/event.h"
#include "source/perf/record.h"

struct evidence_reader {
	const struct perf_metadata *meta;
	const struct arch *arch; // the kernel's, or NULL
	bool is_our_export;
	bool has_deep_chains; // one was longer than the usual limit, so that limit was raised
	u64_vec chain;	      // for a chain that cannot be used where it lies
	struct user_state user;
};

// The metadata must list its events by now.
void evidence_reader_init(struct evidence_reader *reader, const struct perf_metadata *meta);

// Sets EVENT's evidence and its sample's end. Both last until the next call.
struct pm_error *evidence_read(struct evidence_reader *reader, const struct perf_record *record,
			       struct event *event);

bool perf_attr_has_call_graph(const struct perf_attr *attr);

void evidence_reader_deinit(struct evidence_reader *reader);
