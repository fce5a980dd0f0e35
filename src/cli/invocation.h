// One run of a command: its operands, and the options that mean the same everywhere.
#pragma once

#include "cli/command.h"
#include "cli/console.h"
#include "cli/flags.h"
#include "pipeline/job.h"

struct invocation {
	struct console console;
	string_vec operands;
	struct job_options job; // without inputs, until invocation_take_inputs
	struct arena storage;
};

// FLAGS are the command's own. Gives STATUS_CONTINUE, or the status to end with after printing the
// help or a complaint. The invocation must stay where it is.
int invocation_parse(struct invocation *invocation, const struct command *command,
		     const struct flag *flags, int argc, char **argv);
void invocation_deinit(struct invocation *invocation);

// Makes the operands the job's inputs, or perf.data if there are none.
struct pm_error *invocation_take_inputs(struct invocation *invocation, bool only_one);

// Adds the file and offset that FILE[@OFFSET] stands for to NAMES.
struct pm_error *invocation_add_elf(struct invocation *invocation, const char *argument,
				    struct name_options *names);

// Runs a job on the inputs that writes one output to PATH.
struct pm_error *invocation_convert(struct invocation *invocation,
				    const struct output_format *format,
				    const struct output_options *options, const char *path);

// Adds an output for each of PATHS. FORMAT, which may be NULL, serves where the suffix does not
// tell.
struct pm_error *invocation_add_outputs(struct job *job, const string_vec *paths,
					const char *format, const struct output_options *options);
