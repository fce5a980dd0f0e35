// Decides which samples count. Each test is made once for each event, thread, location and stack.
#pragma once

#include <regex.h>

#include "model/event.h"
#include "model/workspace.h"

// An empty list or a NULL lets all through. The strings are borrowed.
struct filter_options {
	const char *event;
	u64_vec pids, tids, cpus;
	string_vec comms;
	bool has_time;
	uint64_t start_ns, end_ns; // both included
	const char *focus, *ignore;
};

struct filter {
	const struct filter_options *options;
	struct workspace *workspace;
	bool looks_at_headers, looks_at_stacks;
	regex_t patterns[2];
	bool has_pattern[2];
	byte_vec kind_verdicts, thread_verdicts;
	byte_vec function_matches, stack_matches;
	id_vec path;
};

struct pm_error *filter_init(struct filter *filter, const struct filter_options *options,
			     struct workspace *workspace);
void filter_deinit(struct filter *filter);

// An error if the options choose by something that ORIGIN did not record.
struct pm_error *filter_check_origin(const struct filter *filter, const struct origin *origin);

// Whether --event allows KIND, which must be one of the present input's.
bool filter_allows_kind(const struct filter *filter, uint32_t kind);

// By event, thread, CPU and time, which are known before the stack is.
struct pm_error *filter_test_header(struct filter *filter, const struct sample *sample, bool *ret);

struct pm_error *filter_test_stack(struct filter *filter, uint32_t stack, bool *ret);
