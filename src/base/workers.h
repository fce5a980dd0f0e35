// Runs independent tasks on several threads.
#pragma once

#include <pthread.h>

#include "base/error.h"

typedef struct pm_error *worker_task(void *context, size_t index);

// Calls TASK for every index below COUNT, on up to JOBS threads of which the caller's is one, and
// returns when all are done. The error is that of the lowest index that failed, so the result does
// not depend on the threads. If none can be started, the caller's does all the work.
struct pm_error *workers_run(unsigned jobs, size_t count, worker_task *task, void *context);

// One task that runs beside its owner. All zeros is none.
struct background {
	worker_task *task; // NULL unless it runs
	void *context;
	pthread_t thread;
};

// Does nothing if no thread can be started.
void background_start(struct background *background, worker_task *task, void *context);

// Waits for the task, if there is one, and gives its error.
struct pm_error *background_finish(struct background *background);

// How many CPUs this process may use.
unsigned workers_available(void);
