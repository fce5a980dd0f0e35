#include "base/json.h"
#include "cli/invocation.h"
#include "cli/signals.h"
#include "output/formats.h"
#include "output/top.h"
#include "source/gdb/link.h"
#include "source/gdb/sampler.h"

enum {
	TABLE_ROWS = 15
};

struct request {
	struct sampling_options live;
	struct sampling_figures figures;
	string_vec paths;
	const char *format, *rate, *method;
	struct output_options output;
	bool json;
};

static struct pm_error *check_request(const struct invocation *invocation, struct request *request)
{
	static const char *const methods[] = {[SAMPLE_BY_DWARF] = "dwarf",
					      [SAMPLE_BY_FRAME_POINTERS] = "fp",
					      [SAMPLE_PC_ONLY] = "pc"};
	struct sampling_options *live = &request->live;
	if (!live->servers.count || invocation->operands.count)
		return error_new(PM_ERROR_ARGUMENT,
				 "sample wants --gdb HOST:PORT and --elf FILE, and no input");
	while (strcmp(methods[live->method], request->method) != 0) {
		if (live->method++ == SAMPLE_PC_ONLY)
			return error_new(PM_ERROR_ARGUMENT,
					 "--unwind wants dwarf, fp or pc, not '%s'",
					 request->method);
	}
	vec_each(address, &live->servers)
		TRY(link_check_address(*address));
	char *end;
	live->rate = strtod(request->rate, &end);
	if (strcmp(request->rate, "max") != 0 &&
	    (*end || !(live->rate >= 1e-6 && live->rate <= 1e9)))
		return error_new(PM_ERROR_ARGUMENT,
				 "--rate wants a number above 0, or max, not '%s'", request->rate);
	if (!live->duration || live->duration > 1e9)
		return error_new(PM_ERROR_ARGUMENT, "--duration wants a number of seconds above 0");
	live->duration = MAX(live->duration, 0);
	TRY_ALLOC(request->paths.count || vec_push(&request->paths, "profile.json.gz"));
	vec_each(path, &request->paths) {
		const struct output_format *format;
		TRY(output_format_find(request->format, *path, &format));
	}
	return NULL;
}

static struct pm_error *write_report(const struct request *request, const struct summary *summary,
				     bool colour, struct writer *out)
{
	const struct sampling_figures *figures = &request->figures;
	double seconds = (double)figures->elapsed_ns / 1e9,
	       rate = seconds ? (double)figures->samples / seconds : 0;
	double packets = (double)figures->packets / (double)MAX(figures->samples, 1),
	       halt = (double)figures->median_halt_ns / 1e3;
	double halted = percent(figures->halted_ns, figures->elapsed_ns * figures->servers);
	if (!request->json) {
		TRY(top_write(summary,
			      &(struct top_options){.most_rows = TABLE_ROWS,
						    .colour = colour,
						    .columns = console_columns()},
			      out));
		write_format(out, "\n%.1f samples a second for %.1f s, with %.1f packets each. ",
			     rate, seconds, packets);
		if (figures->halted_ns)
			write_format(out,
				     "The target stood still %.1f%% of the time (median halt: %.0f "
				     "us).\n",
				     halted, halt);
		else
			write_string(out, "The target stood still 0% of the time.\n");
		return NULL;
	}
	struct json json = {out};
	json_open(&json, NULL, '{');
	json_uint(&json, "samples", figures->samples);
	json_real(&json, "rate_hz", rate);
	json_real(&json, "halt_us_median", halt);
	json_real(&json, "packets_per_sample", packets);
	json_real(&json, "halted_percent", halted);
	json_uint(&json, "duration_ns", figures->elapsed_ns);
	json_bool(&json, "pcsr", figures->used_pcsr);
	json_close(&json, '}');
	json_end_line(&json);
	return NULL;
}

static struct pm_error *sample(struct invocation *invocation, struct request *request)
{
	OWNED(job_destroy) struct job *job = NULL;
	OWNED(destination_close) struct destination *report = NULL;
	struct source *source;
	TRY(check_request(invocation, request));
	invocation->job.writes_in_place = true;
	request->live.figures = &request->figures;
	request->live.stop = signals_defer();
	TRY(job_create(&invocation->job, &job));
	TRY(sampler_open(&request->live, &job->workspace, &source));
	TRY(job_use_source(job, source, job->workspace.profile.origin.command));
	TRY(invocation_add_outputs(job, &request->paths, request->format, &request->output));
	if (!request->live.duration && invocation->console.shows_progress)
		console_say(&invocation->console, "sampling until Ctrl-C");
	TRY(job_run(job));
	console_clear_progress(&invocation->console);
	bool has_standard_output = true;
	vec_each(path, &request->paths) {
		has_standard_output &= strcmp(*path, "-") != 0;
		if (strcmp(*path, "-") != 0 && invocation->console.shows_progress)
			console_say(&invocation->console, "wrote %s", *path);
	}
	if (!has_standard_output)
		return NULL;
	TRY(destination_open("-", 0, &report));
	TRY(write_report(request, &job->summary, console_wants_colour(), &report->writer));
	return destination_publish(report);
}

static int run(int argc, char **argv)
{
	struct request request = {{.duration = -1}, .rate = "100", .method = "dwarf"};
	const struct flag flags[] = {
		{"gdb", 0, "HOST:PORT", "the GDB server; repeat it for a port for each core",
		 .strings = &request.live.servers},
		{"duration", 0, "SECONDS", "how long to sample (default: until Ctrl-C)",
		 .real = &request.live.duration},
		{"rate", 0, "HZ|max", "samples a second over all cores (default: 100)",
		 .string = &request.rate},
		{"cores", 0, "N,...", "the cores that take turns, counted from 0",
		 .numbers = &request.live.cores},
		{"unwind", 0, "dwarf|fp|pc",
		 "by unwind tables (default), frame pointers, or not at all",
		 .string = &request.method},
		{"reset", 0, NULL, "reset the target first", .on = &request.live.resets},
		{"output", 'o', "FILE", "as for export (default: profile.json.gz)",
		 .strings = &request.paths},
		{"to", 0, "FORMAT", "as for export", .string = &request.format},
		{"title", 0, "TEXT", "the heading of a flame graph",
		 .string = &request.output.title},
		{"marks", 0, NULL, "mark inlined folded frames", .on = &request.output.marks},
		{"json", 0, NULL, "print the run's figures as JSON, and no table",
		 .on = &request.json},
		{0},
	};
	AUTO(invocation_deinit) struct invocation invocation = {0};
	int status = invocation_parse(&invocation, &sample_command, flags, argc, argv);
	if (status == STATUS_CONTINUE)
		status = console_finish(&invocation.console, sample(&invocation, &request));
	vec_free(&request.live.servers);
	vec_free(&request.live.cores);
	vec_free(&request.paths);
	return status;
}

const struct command sample_command = {
	"sample",
	"--gdb HOST:PORT --elf FILE",
	"profile a live microcontroller through a GDB server",
	"  profmill sample --gdb localhost:3333 --elf firmware.elf --duration 10 -o flame.html\n",
	OPTIONS_NAMES | OPTIONS_GENERAL,
	run,
};
