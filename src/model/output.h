// What every output format implements. output/formats.c lists them.
#pragma once

#include "base/writer.h"
#include "model/summary.h"

struct output_options {
	const char *title; // for flame graphs; NULL for the input's name
	bool marks;	   // end kernel, inlined, JIT and repaired frames in _[k] and so on
	bool show_pid;	   // script: pid/tid
	bool nanoseconds;  // script: nine decimals
};

struct output {
	const struct output_format *format;
	const struct output_options *options;
	struct workspace *workspace;
	struct writer *out;
	bool is_live; // the file is being read as it is written, and the run may die at any time
	void *state;  // state_size bytes, at first all zeros
};

enum output_traits {
	OUTPUT_NEEDS_TIMES = 1,
	OUTPUT_NEEDS_ADDRESSES = 2,
	OUTPUT_SHOWS_TIMES = 4,	 // where the input has them
	OUTPUT_WANTS_FRAMES = 8, // in sample.frames
	OUTPUT_ALL_EVENTS = 16,	 // not only the chosen one
	OUTPUT_ONE_INPUT = 32,
	OUTPUT_GZIP = 64,
};

// Any function may be NULL. Failures to write stay in output->out, for the pipeline to report.
struct output_format {
	const char *name;   // for --to
	const char *suffix; // of the files that it is chosen for
	unsigned traits;
	size_t state_size;

	// Sees every event but samples.
	struct pm_error *(*event)(struct output *output, const struct event *event);
	// Sees every sample that passes the filters, of all kinds: the choice is made at the end.
	struct pm_error *(*sample)(struct output *output, const struct sample *sample);
	struct pm_error *(*finish)(struct output *output, const struct summary *summary);
	void (*deinit)(struct output *output);
};
