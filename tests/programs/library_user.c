// Uses both levels of the library from two threads at once, and checks its promises.
#include <assert.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include <profmill/profmill.h>

// The library has internal functions of these names, which must not collide with ours.
int input_open, job_create, symbolize;

static const char *path;

static void *count_records(void *result)
{
	struct pm_perf *perf;
	const struct pm_perf_record *record;
	uint64_t samples = 0, with_stack = 0, mappings = 0;
	assert(!pm_perf_open(path, NULL, &perf));
	assert(pm_perf_get_info(perf)->command_line[0] && pm_perf_get_info(perf)->cpus_online);
	while (!pm_perf_next(perf, &record) && record) {
		if (record->type == PM_PERF_SAMPLE) {
			assert(record->event == pm_perf_get_event(perf, 0) &&
			       record->sample->period);
			with_stack += record->sample->user_stack_size &&
				      record->sample->user_register_count;
			samples++;
		}
		mappings += record->mmap && strstr(record->mmap->path, "split");
	}
	const struct pm_perf_totals *totals = pm_perf_get_totals(perf);
	assert(!pm_perf_next(perf, &record) && !record && pm_perf_get_build_id(perf, 0));
	assert(totals->samples == samples && totals->start_ns < totals->end_ns && mappings &&
	       with_stack);
	pm_perf_close(perf);
	*(uint64_t *)result = samples;
	return NULL;
}

static void *count_hot_lines(void *result)
{
	struct pm_samples_options options = {.size = sizeof(options), .threads = 2};
	struct pm_samples *samples;
	const struct pm_sample *sample;
	assert(!pm_samples_open(path, &options, &samples));
	while (!pm_samples_next(samples, &sample) && sample) {
		const struct pm_frame *leaf = sample->frames[0];
		*(uint64_t *)result += leaf->flags & PM_FRAME_INLINED && leaf->line == 17 &&
				       !strcmp(leaf->name, "spin");
	}
	pm_samples_close(samples);
	return NULL;
}

static void expect_error(struct pm_error *error, enum pm_error_code code, const char *part)
{
	assert(error && pm_error_get_code(error) == code &&
	       strstr(pm_error_get_message(error), part));
	pm_error_free(error);
}

static void check_errors_and_options(const char *program)
{
	struct pm_perf *perf;
	bool is_perf_data;
	assert(!pm_perf_probe(path, &is_perf_data) && is_perf_data);
	assert(!pm_perf_probe(program, &is_perf_data) && !is_perf_data);
	expect_error(pm_perf_open("/no/such", NULL, &perf), PM_ERROR_SYSTEM, "/no/such");
	expect_error(pm_perf_open(program, NULL, &perf), PM_ERROR_BAD_DATA, program);
	struct {
		struct pm_perf_options known;
		uint64_t added;
	} newer = {{sizeof(newer)}};
	assert(!pm_perf_open(path, &newer.known, &perf));
	pm_perf_close(perf);
	newer.added = 1;
	expect_error(pm_perf_open(path, &newer.known, &perf), PM_ERROR_ARGUMENT, "unknown");
	newer.known.size = offsetof(struct pm_perf_options, note);
	assert(!pm_perf_open(path, &newer.known, &perf));
	pm_perf_close(perf);
}

int main(int argc, char **argv)
{
	uint64_t counts[4] = {0};
	pthread_t threads[4];
	path = argv[1];
	check_errors_and_options(argv[0]);
	for (int i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, i % 2 ? count_hot_lines : count_records,
			       &counts[i]);
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	assert(counts[0] == counts[2] && counts[1] == counts[3]);
	printf("%" PRIu64 " %" PRIu64 "\n", counts[0], counts[1]);
	return 0;
}
