// A perf.data's metadata and records as named values, for `info` and `events`.
#pragma once

#include "model/fields.h"
#include "source/perf/reader.h"

// WITH_COUNTS says that all records have been read.
void perf_describe_file(const struct perf_reader *reader, bool with_counts, struct fields *fields);

// COMM is a sample's thread name.
void perf_describe_record(const struct perf_metadata *meta, const struct perf_record *record,
			  struct text comm, struct fields *fields);
