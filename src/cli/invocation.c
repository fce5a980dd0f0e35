#include "cli/invocation.h"

#include <stdio.h>
#include <unistd.h>

#include "base/workers.h"
#include "cli/signals.h"
#include "output/formats.h"
#include "source/formats.h"

#define DEFAULT_INPUT "perf.data"

// Options as they were typed, before they are checked.
struct raw_options {
	string_vec elves;
	const char *time, *weight, *sandbox_base, *ghz;
	uint64_t jobs;
	bool help;
};

static void raw_options_deinit(struct raw_options *raw)
{
	vec_free(&raw->elves);
}

struct pm_error *invocation_add_elf(struct invocation *invocation, const char *argument,
				    struct name_options *names)
{
	struct elf_option elf = {argument};
	const char *at = strrchr(argument, '@');
	// A file's own name may hold an @.
	if (at && access(argument, F_OK) < 0 && text_to_address(text_of(at + 1), &elf.offset))
		TRY_ALLOC(elf.path = arena_text(&invocation->storage, text_between(argument, at)));
	else
		elf.offset = 0;
	TRY_ALLOC(vec_push(&names->elves, elf));
	return NULL;
}

static struct pm_error *parse_time(const char *argument, struct filter_options *filter)
{
	struct text end = text_of(argument), start = text_trim(text_take_until(&end, ','));
	end = text_trim(end);
	filter->has_time = true;
	filter->end_ns = UINT64_MAX;
	if (!strchr(argument, ',') || (start.length && !text_to_time(start, &filter->start_ns)) ||
	    (end.length && !text_to_time(end, &filter->end_ns)) ||
	    filter->start_ns > filter->end_ns)
		return error_new(
			PM_ERROR_ARGUMENT,
			"--time wants START,END in seconds, such as 12.5,13 or 12.5, - not '%s'",
			argument);
	// `script` drops the nanoseconds, so an end copied from it must cover its whole
	// microsecond.
	const char *point = memchr(end.at, '.', end.length);
	if (point && text_end(end) - point == 7)
		filter->end_ns = saturating_add(filter->end_ns, 999);
	return NULL;
}

static struct pm_error *check_source_options(const struct raw_options *raw,
					     struct source_options *source)
{
	const struct source_format *format;
	if (source->from)
		TRY(source_format_by_name(source->from, &format));
	source->has_sandbox_base = raw->sandbox_base;
	if (raw->sandbox_base &&
	    !text_to_address(text_of(raw->sandbox_base), &source->sandbox_base))
		return error_new(PM_ERROR_ARGUMENT, "--sandbox-base wants a hex address, not '%s'",
				 raw->sandbox_base);
	char *end = NULL;
	if (raw->ghz)
		source->ghz = strtod(raw->ghz, &end);
	if (raw->ghz && (*end || !(source->ghz > 0 && source->ghz < 1e6)))
		return error_new(PM_ERROR_ARGUMENT,
				 "--ghz wants a rate above 0, such as 3.4, not '%s'", raw->ghz);
	return NULL;
}

static struct pm_error *check_options(struct invocation *invocation, const struct raw_options *raw)
{
	struct job_options *job = &invocation->job;
	vec_each(elf, &raw->elves)
		TRY(invocation_add_elf(invocation, *elf, &job->names));
	if (raw->time)
		TRY(parse_time(raw->time, &job->filter));
	job->by_samples = strcmp(raw->weight, "samples") == 0;
	if (!job->by_samples && strcmp(raw->weight, "period") != 0)
		return error_new(PM_ERROR_ARGUMENT, "--weight wants period or samples, not '%s'",
				 raw->weight);
	job->names.jobs = raw->jobs ? MIN(raw->jobs, 1024) : workers_available();
	job->notes = (struct notes){console_listen, &invocation->console};
	invocation->console.shows_progress = !invocation->console.quiet && isatty(STDERR_FILENO);
	job->progress = invocation->console.shows_progress ? console_progress : NULL;
	return check_source_options(raw, &job->source);
}

static void print_help(const struct command *command, const struct flag *const *tables)
{
	static const char *const headings[] = {"Input", "Names", "Choice of samples", "General"};
	printf("usage: profmill %s [OPTION...] %s\n\n%c%s.\n", command->name, command->operands,
	       command->summary[0] & ~0x20, command->summary + 1);
	if (strstr(command->operands, "[INPUT"))
		puts("INPUT defaults to " DEFAULT_INPUT "; - is standard input.");
	printf("\nExamples:\n%s", command->examples);
	flags_print("Options", tables[0]);
	for (size_t i = 0; i < ARRAY_SIZE(headings); i++) {
		if (command->groups & 1u << i)
			flags_print(headings[i], tables[i + 1]);
	}
}

int invocation_parse(struct invocation *invocation, const struct command *command,
		     const struct flag *flags, int argc, char **argv)
{
	AUTO(raw_options_deinit) struct raw_options raw = {.weight = "period"};
	struct job_options *job = &invocation->job;
	const struct flag input[] = {
		{"from", 0, "FORMAT",
		 "perf, script, folded, pprof, redox, harvey, oprofile or core",
		 .string = &job->source.from},
		{"repair", 0, NULL, "complete cut-off stacks from other samples",
		 .on = &job->repair},
		{"ghz", 0, "RATE", "Redox: the rate of the time stamp counter", .string = &raw.ghz},
		{"user-symbols", 0, "CONTEXT=FILE", "Redox: nm output for a user context",
		 .strings = &job->source.user_symbols},
		{"listing", 0, "FILE", "OProfile, annotate: the output of objdump -d",
		 .string = &job->source.listing},
		{"sandbox-base", 0, "HEX", "OProfile: where the sandbox starts",
		 .string = &raw.sandbox_base},
		{0},
	};
	const struct flag names[] = {
		{"elf", 0, "FILE[@OFFSET]", "take names from this file (repeatable)",
		 .strings = &raw.elves},
		{"symbols", 0, "FILE", "take names from nm or kallsyms text",
		 .string = &job->names.symbols},
		{"symfs", 0, "DIR", "look for the recorded paths under DIR",
		 .string = &job->names.symfs},
		{"debug-dir", 0, "DIR", "look for debug files here too (repeatable)",
		 .strings = &job->names.debug_dirs},
		{"debuginfod", 0, NULL, "ask the servers in $DEBUGINFOD_URLS",
		 .on = &job->names.debuginfod},
		{"no-inline", 0, NULL, "leave out inlined frames, and DWARF unread",
		 .on = &job->names.no_inline},
		{"no-demangle", 0, NULL, "show names as the linker has them",
		 .on = &job->names.no_demangle},
		{0},
	};
	const struct flag choice[] = {
		{"event", 0, "NAME", "this event, not the one with the most samples",
		 .string = &job->filter.event},
		{"pid", 0, "N,...", "only these processes", .numbers = &job->filter.pids},
		{"tid", 0, "N,...", "only these threads", .numbers = &job->filter.tids},
		{"comm", 0, "NAME", "only threads of this name (repeatable)",
		 .strings = &job->filter.comms},
		{"cpu", 0, "N,...", "only these CPUs", .numbers = &job->filter.cpus},
		{"time", 0, "START,END", "in seconds, as script prints them; either may be empty",
		 .string = &raw.time},
		{"focus", 0, "REGEX", "keep samples that have a matching frame",
		 .string = &job->filter.focus},
		{"ignore", 0, "REGEX", "drop samples that have a matching frame",
		 .string = &job->filter.ignore},
		{"weight", 0, "period|samples", "what a sample counts for (default: period)",
		 .string = &raw.weight},
		{0},
	};
	const struct flag general[] = {
		{"strict", 0, NULL, "end with status 1 after a warning",
		 .on = &invocation->console.strict},
		{"jobs", 'j', "N", "use at most N threads (default: one for each CPU)",
		 .number = &raw.jobs},
		{"quiet", 'q', NULL, "no warnings, notes or progress",
		 .on = &invocation->console.quiet},
		{"help", 'h', NULL, "show this help", .on = &raw.help},
		{0},
	};
	const struct flag *const tables[] = {flags, input, names, choice, general, NULL};
	struct pm_error *error = flags_parse(tables, argc, argv, &invocation->operands);
	if (!error && raw.help) {
		print_help(command, tables);
		return STATUS_DONE;
	}
	if (!error)
		error = check_options(invocation, &raw);
	return error ? console_finish(&invocation->console, error) : STATUS_CONTINUE;
}

void invocation_deinit(struct invocation *invocation)
{
	vec_free(&invocation->operands);
	job_options_deinit(&invocation->job);
	arena_deinit(&invocation->storage);
}

struct pm_error *invocation_take_inputs(struct invocation *invocation, bool only_one)
{
	string_vec *inputs = &invocation->job.inputs;
	if (only_one && invocation->operands.count > 1)
		return error_new(PM_ERROR_ARGUMENT, "this command takes one input, not %zu",
				 invocation->operands.count);
	TRY_ALLOC(vec_append(inputs, invocation->operands.at, invocation->operands.count));
	if (!inputs->count && access(DEFAULT_INPUT, F_OK) < 0)
		return error_new(PM_ERROR_SYSTEM, DEFAULT_INPUT
				 ": No such file or directory; name an input, or record one "
				 "with: perf record --call-graph dwarf -- ./app");
	if (!inputs->count)
		TRY_ALLOC(vec_push(inputs, DEFAULT_INPUT));
	if (strcmp(inputs->at[0], "-") == 0)
		signals_let_producer_finish();
	return NULL;
}

struct pm_error *invocation_convert(struct invocation *invocation,
				    const struct output_format *format,
				    const struct output_options *options, const char *path)
{
	OWNED(job_destroy) struct job *job = NULL;
	// Progress would land in the middle of the text.
	if (format->sample && strcmp(path, "-") == 0 && isatty(STDOUT_FILENO))
		invocation->job.progress = NULL;
	TRY(job_create(&invocation->job, &job));
	TRY(job_add_output(job, format, options, path));
	return job_run(job);
}

static struct pm_error *choose_format(const char *path, const char *name, bool is_alone,
				      const struct output_format **ret)
{
	if (name)
		TRY(output_format_find(name, path, ret));
	const struct output_format *by_suffix;
	struct pm_error *unknown = output_format_find(NULL, path, &by_suffix);
	if (!unknown && (!name || !is_alone))
		*ret = by_suffix;
	if (!name)
		return unknown;
	pm_error_free(unknown);
	return NULL;
}

struct pm_error *invocation_add_outputs(struct job *job, const string_vec *paths,
					const char *format, const struct output_options *options)
{
	vec_each(path, paths) {
		for (const char **earlier = paths->at; earlier < path; earlier++) {
			if (strcmp(*earlier, *path) == 0)
				return error_new(PM_ERROR_ARGUMENT, "-o %s is given twice", *path);
		}
		const struct output_format *chosen;
		TRY(choose_format(*path, format, paths->count == 1, &chosen));
		TRY(job_add_output(job, chosen, options, *path));
	}
	return NULL;
}
