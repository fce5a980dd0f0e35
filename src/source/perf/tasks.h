// Follows the names of threads through a recording.
#pragma once

#include "model/profile.h"
#include "source/perf/record.h"

struct task {
	int32_t pid;
	uint32_t name;	 // a string of the profile, or NO_ID if it never got one
	uint32_t thread; // the profile's row for it under that name, or NO_ID until it is sampled
};

struct task_table {
	struct profile *profile;
	VEC(struct task) tasks;
	struct id_map task_of_tid;
};

// Takes in a COMM or FORK record, and ignores any other.
struct pm_error *task_table_apply(struct task_table *table, const struct perf_record *record);

// The profile's row for a thread under its present name. NO_ID when memory runs out.
uint32_t task_table_thread(struct task_table *table, int32_t pid, int32_t tid);

void task_table_deinit(struct task_table *table);
