#include "source/perf/tasks.h"

#include <stdio.h>

static struct task *find_or_add(struct task_table *table, int32_t tid)
{
	uint32_t row = id_map_get(&table->task_of_tid, (uint32_t)tid);
	if (LIKELY(row != NO_ID))
		return &table->tasks.at[row];
	bool added = vec_push(&table->tasks, (struct task){-1, NO_ID, NO_ID}) &&
		     id_map_set(&table->task_of_tid, (uint32_t)tid, table->tasks.count - 1);
	return added ? &vec_last(&table->tasks) : NULL;
}

static struct pm_error *set_name(struct task_table *table, int32_t tid, uint32_t name)
{
	struct task *task = find_or_add(table, tid);
	TRY_ALLOC(task);
	*task = (struct task){-1, name, NO_ID};
	return NULL;
}

static uint32_t name_of(struct task_table *table, const struct task *task, int32_t tid)
{
	if (task->name != NO_ID)
		return task->name;
	char number[16];
	snprintf(number, sizeof(number), ":%d", tid);
	return profile_string(table->profile, text_of(tid ? number : "swapper"));
}

struct pm_error *task_table_apply(struct task_table *table, const struct perf_record *record)
{
	if (record->raw.type == RECORD_COMM) {
		uint32_t name = profile_string(table->profile, record->comm.name);
		TRY_ID(name);
		return set_name(table, record->comm.tid, name);
	}
	if (record->raw.type != RECORD_FORK)
		return NULL;
	const struct task *parent = find_or_add(table, record->task.parent_tid);
	TRY_ALLOC(parent);
	uint32_t name = record->task.parent_tid ? parent->name : name_of(table, parent, 0);
	return set_name(table, record->task.tid, name);
}

uint32_t task_table_thread(struct task_table *table, int32_t pid, int32_t tid)
{
	struct task *task = find_or_add(table, tid);
	if (!task)
		return NO_ID;
	if (UNLIKELY(task->thread == NO_ID || task->pid != pid)) {
		uint32_t name = name_of(table, task, tid);
		if (name == NO_ID)
			return NO_ID;
		task->pid = pid;
		task->thread = profile_thread(table->profile, (struct thread){pid, tid, name});
	}
	return task->thread;
}

void task_table_deinit(struct task_table *table)
{
	vec_free(&table->tasks);
	id_map_deinit(&table->task_of_tid);
}
