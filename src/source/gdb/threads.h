// A server's threads, which are either the target's cores or the tasks of its RTOS.
#pragma once

#include "base/hash.h"
#include "source/gdb/description.h"

struct thread_list {
	u64_vec ids;	// as they were on connecting
	bool are_cores; // there are several, and they are the cores in order
	struct id_map index_of_id;
	string_vec task_names; // NULL for a core, or where the server gives no name
	struct arena storage;
};

// EXPECTS_CORES settles a doubt.
struct pm_error *thread_list_read(struct thread_list *list, struct session *session,
				  struct description *description, bool expects_cores);
void thread_list_deinit(struct thread_list *list);

// Gives THREAD's index in task_names. The server is asked once for each, and the target is halted.
struct pm_error *thread_list_find(struct thread_list *list, struct session *session,
				  struct description *description, uint64_t thread, uint32_t *ret);

// Makes THREAD, unless it is 0, the one whose registers are read.
struct pm_error *thread_select(struct session *session, uint64_t thread);
