// Prints what a perf.data says about itself, and counts its records by type.
#include <inttypes.h>
#include <stdio.h>

#include <profmill/profmill.h>

enum {
	TYPES = 128
};

static void print_note(void *context, bool is_warning, const char *message)
{
	fprintf(stderr, "%s\n", message);
}

static struct pm_error *count_records(struct pm_perf *perf)
{
	const char *names[TYPES] = {0};
	uint64_t counts[TYPES] = {0};
	const struct pm_perf_record *record;
	struct pm_error *error;
	while (!(error = pm_perf_next(perf, &record)) && record) {
		if (record->type < TYPES) {
			names[record->type] = record->type_name;
			counts[record->type]++;
		}
	}
	for (int type = 0; type < TYPES; type++) {
		if (names[type])
			printf("%s %" PRIu64 "\n", names[type], counts[type]);
	}
	return error;
}

int main(int argc, char **argv)
{
	struct pm_perf_options options = {sizeof(options), 0, print_note};
	struct pm_perf *perf;
	struct pm_error *error = pm_perf_open(argc > 1 ? argv[1] : "perf.data", &options, &perf);
	if (!error) {
		const struct pm_perf_info *info = pm_perf_get_info(perf);
		printf("arch %s\n", info->arch ? info->arch : "unknown");
		for (size_t i = 0; pm_perf_get_event(perf, i); i++)
			printf("event %s\n", pm_perf_get_event(perf, i)->name);
		error = count_records(perf);
	}
	pm_perf_close(perf);
	if (!error)
		return 0;
	fprintf(stderr, "%s\n", pm_error_get_message(error));
	pm_error_free(error);
	return 1;
}
