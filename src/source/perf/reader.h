// Reads a perf.data in file, pipe or directory mode as one sequence of decoded records.
#pragma once

#include "source/perf/order.h"
#include "source/perf/record.h"

struct perf_counts {
	uint64_t records;
	uint64_t unknown;	     // of types that we do not know
	uint64_t malformed;	     // see perf_record.is_malformed
	uint64_t late;		     // delivered after a record with a later time
	uint64_t lost, lost_samples; // the sums of these two kinds of record
	uint64_t throttlings;
};

struct perf_reader {
	struct perf_metadata meta;
	struct perf_counts counts; // of the records delivered so far
	bool is_directory;
	bool is_damaged;
	char *kallsyms_path; // the copy that `perf record --kcore` made, or NULL

	VEC(struct input *) owned_inputs;
	VEC(struct record_stream) streams;
	size_t current;	       // the stream being read
	uint64_t metadata_end; // a pipe's records before this offset are already applied
	struct cursor initial_maps;
	bool file_order, ignores_rounds, finished;
	struct record_order order;
	struct raw_record pending_mark; // follows the records that it releases
	uint64_t last_time, first_malformed;
	struct perf_record record;
};

// INPUT is borrowed, and may be a directory. The metadata is there when this returns.
struct pm_error *perf_reader_open(struct input *input, bool file_order, struct perf_reader **ret);
void perf_reader_close(struct perf_reader *reader);
DEFINE_GUARD(perf_reader_close, struct perf_reader)

// Gives NULL at the end. The record lasts until the next call.
struct pm_error *perf_reader_next(struct perf_reader *reader, const struct perf_record **ret);

// From 0 to 1, or -1 for a pipe.
double perf_reader_progress(const struct perf_reader *reader);

// Newer perf repeats the kernel's reports of loss as totals, so the two sums must not be added.
static inline uint64_t perf_counts_lost(const struct perf_counts *counts)
{
	return MAX(counts->lost, counts->lost_samples);
}

// A lower-case name such as "mmap2", or NULL for a type that we do not know.
const char *perf_record_type_name(uint32_t type);
