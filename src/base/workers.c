#include "base/workers.h"

#include <sched.h>
#include <stdatomic.h>

enum {
	MOST_THREADS = 16
};

struct batch {
	worker_task *task;
	void *context;
	size_t count;
	atomic_size_t next;
};

struct worker {
	struct batch *batch;
	pthread_t thread;
	struct pm_error *error;
	size_t failed_at;
};

static void *work(void *argument)
{
	struct worker *worker = argument;
	struct batch *batch = worker->batch;
	while (!worker->error) {
		size_t index = atomic_fetch_add(&batch->next, 1);
		if (index >= batch->count)
			break;
		worker->error = batch->task(batch->context, index);
		worker->failed_at = index;
	}
	return NULL;
}

struct pm_error *workers_run(unsigned jobs, size_t count, worker_task *task, void *context)
{
	struct batch batch = {task, context, count, 0};
	struct worker workers[MOST_THREADS] = {{.batch = &batch}};
	size_t started = 1;
	for (; started < jobs && started < count && started < MOST_THREADS; started++) {
		workers[started].batch = &batch;
		if (pthread_create(&workers[started].thread, NULL, work, &workers[started]))
			break;
	}
	work(&workers[0]);
	struct worker *first = &workers[0];
	for (size_t i = 1; i < started; i++) {
		pthread_join(workers[i].thread, NULL);
		if (workers[i].error && (!first->error || workers[i].failed_at < first->failed_at))
			first = &workers[i];
	}
	struct pm_error *error = TAKE(first->error);
	for (size_t i = 0; i < started; i++)
		pm_error_free(workers[i].error);
	return error;
}

static void *work_in_background(void *argument)
{
	const struct background *background = argument;
	return background->task(background->context, 0);
}

void background_start(struct background *background, worker_task *task, void *context)
{
	*background = (struct background){task, context};
	if (pthread_create(&background->thread, NULL, work_in_background, background))
		background->task = NULL;
}

struct pm_error *background_finish(struct background *background)
{
	void *error = NULL;
	if (background->task)
		pthread_join(background->thread, &error);
	background->task = NULL;
	return error;
}

unsigned workers_available(void)
{
	cpu_set_t cpus;
	return sched_getaffinity(0, sizeof(cpus), &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}
