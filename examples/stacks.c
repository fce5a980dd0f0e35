// Prints each sample of any profile as a folded stack.
#include <inttypes.h>
#include <stdio.h>

#include <profmill/profmill.h>

static void print_sample(const struct pm_sample *sample)
{
	printf("%s%s", sample->comm ? sample->comm : "all", sample->is_cut ? ";[truncated]" : "");
	for (size_t i = sample->frame_count; i--;)
		printf(";%s", sample->frames[i]->name ? sample->frames[i]->name : "[unknown]");
	printf(" %" PRIu64 "\n", sample->period);
}

int main(int argc, char **argv)
{
	struct pm_samples *samples;
	const struct pm_sample *sample;
	struct pm_error *error = pm_samples_open(argc > 1 ? argv[1] : "perf.data", NULL, &samples);
	while (!error && !(error = pm_samples_next(samples, &sample)) && sample)
		print_sample(sample);
	pm_samples_close(samples);
	if (!error)
		return 0;
	fprintf(stderr, "%s\n", pm_error_get_message(error));
	pm_error_free(error);
	return 1;
}
