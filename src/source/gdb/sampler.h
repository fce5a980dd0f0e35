// A live target as a source: halt, read, resume. The stack is unwound during the halt, so that it
// is never torn. All else waits until the target runs again.
#pragma once

#include <signal.h>

#include "model/source.h"

enum sampling_method {
	SAMPLE_BY_DWARF,
	SAMPLE_BY_FRAME_POINTERS,
	SAMPLE_PC_ONLY,
};

struct sampling_figures {
	uint64_t samples, packets;
	uint64_t elapsed_ns, halted_ns, median_halt_ns;
	unsigned servers;
	bool used_pcsr;
};

struct sampling_options {
	string_vec servers; // HOST:PORT
	u64_vec cores;	    // if empty, core 0, or one for each server
	enum sampling_method method;
	double rate;	 // in Hz over all cores; 0 for as fast as is fair to the target
	double duration; // in seconds; 0 for no limit
	bool resets;
	bool takes_backtrace;		   // one halt and every thread, in place of all the above
	const volatile sig_atomic_t *stop; // ends the run once it is not 0
	struct sampling_figures *figures;  // filled in by the end of the run
	int connection; // for tests: a socket to use for the one server, unless 0
};

// The program is the workspace's first --elf file. OPTIONS is borrowed.
struct pm_error *sampler_open(const struct sampling_options *options, struct workspace *workspace,
			      struct source **ret);
