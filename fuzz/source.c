// One input format, which the build names as FORMAT, through the pipeline into the outputs.
#include "fuzz.h"
#include "output/formats.h"
#include "pipeline/describe.h"
#include "source/formats.h"

static const struct output_format *const outputs[] = {
	&folded_output_format, &script_output_format, &firefox_output_format, &pprof_output_format,
	&html_output_format,   &svg_output_format,    &perf_output_format,    &doctor_output_format,
};

// The input's size picks what is done with it.
static struct pm_error *convert(const char *path, size_t size)
{
	size_t task = size / 8 % (ARRAY_SIZE(outputs) + 2);
	// Without this, each run would read the running kernel's symbols.
	static const char listing[] = "ffffffff80001000 T _text\n8000000000000000 T start\n";
	AUTO(memory_file_close)
	struct memory_file symbols = memory_file_of(listing, strlen(listing));
	struct job_options options = {
		.inputs = {&path, 1},
		.names = {.symbols = symbols.path, .symfs = "/nonexistent"},
		.source = {size % 7 ? FORMAT : NULL, 2.5, .has_sandbox_base = true},
		.repair = size % 5 == 0,
	};
	OWNED(job_destroy) struct job *job = NULL;
	TRY(job_create(&options, &job));
	if (task < ARRAY_SIZE(outputs)) {
		const struct output_options plain = {0};
		TRY(job_add_output(job, outputs[task], &plain, "/dev/null"));
		return job_run(job);
	}
	AUTO(writer_deinit) struct writer text = {0};
	struct fields fields = fields_for(&text, size % 3);
	return task == ARRAY_SIZE(outputs) ? job_write_events(job, &fields)
					   : job_write_info(job, false, &fields);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(memory_file_close) struct memory_file file = memory_file_of(data, size);
	pm_error_free(convert(file.path, size));
	return 0;
}
