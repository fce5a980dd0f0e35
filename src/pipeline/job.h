// One job: reads its inputs one after another and drives their samples into outputs.
//
//	job_create, job_add_output (any number), job_run, then job->summary
//
// or, to take the samples one by one, job_next_sample in place of job_run.
#pragma once

#include "base/destination.h"
#include "model/output.h"
#include "model/source.h"
#include "pipeline/choice.h"
#include "pipeline/lookahead.h"

// All that these point to is borrowed, and outlives the job.
struct job_options {
	string_vec inputs; // paths
	struct name_options names;
	struct source_options source;
	struct filter_options filter;
	bool by_samples; // weigh by samples, not periods
	bool repair;
	bool keeps_cpus;      // the summary tells CPUs apart
	bool skips_health;    // no warning about cut or unnamed stacks; the caller will say more
	bool writes_in_place; // .data outputs have their name, and are readable, from the start
	struct notes notes;
	// Called now and then with notes.listener. DONE is from 0 to 1, or -1 if unknown.
	void (*progress)(void *listener, double done, uint64_t samples);
};

// Frees the lists, for whoever filled them in.
void job_options_deinit(struct job_options *options);

struct job_output {
	struct output output;
	struct destination *destination;
};

struct job {
	struct job_options options;
	struct workspace workspace;
	struct summary summary; // after job_run

	// The input being read.
	struct input *input;
	struct source *source;
	const char *input_name;
	size_t inputs_opened;
	bool is_checked; // it has what the filters and outputs need

	struct stack_builder stacks;
	struct filter filter;
	struct event_choice choice;
	struct tally tally;
	VEC(struct job_output) outputs;
	struct lookahead lookahead;
	uint64_t samples_read, start_ns, end_ns;
};

struct pm_error *job_create(const struct job_options *options, struct job **ret);
void job_destroy(struct job *job);
DEFINE_GUARD(job_destroy, struct job)

// PATH "-" is standard output. OPTIONS is borrowed.
struct pm_error *job_add_output(struct job *job, const struct output_format *format,
				const struct output_options *options, const char *path);

// For a source that reads no file, in a job without inputs. The job takes it over, even on failure.
// It was made with job->workspace, and has set origin.format. NAME is for messages.
struct pm_error *job_use_source(struct job *job, struct source *source, const char *name);

// Opens the next input, if there is one left and none is open. job->source is NULL otherwise.
struct pm_error *job_open_input(struct job *job);

// The next sample that passes the filters, of whatever event, with its stack; or NULL at the end.
// Its locations are not named yet. It lasts until the next call.
struct pm_error *job_next_sample(struct job *job, const struct sample **ret);

// Reads everything, fills in the summary, and writes and publishes the outputs.
struct pm_error *job_run(struct job *job);

// Opens a file for a command's own output, unless it would replace one of the job's inputs.
struct pm_error *job_open_destination(const struct job_options *options, const char *path,
				      unsigned flags, struct destination **ret);

// For the pipeline's own files: filters and counts EVENT's sample. Only a job that has no filter on
// frames can do without the stack. KEY may be NULL.
struct pm_error *job_take_sample(struct job *job, struct event *event, struct chain_key *key,
				 bool with_stack, bool *keep);
