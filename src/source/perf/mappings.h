// Works out which module a mapping record stands for.
#pragma once

#include "model/event.h"
#include "source/perf/reader.h"
#include "source/perf/simpleperf.h"
#include "symbolize/symbolizer.h"

struct mapping_reader {
	struct workspace *workspace;
	const struct perf_reader *reader;
	struct carried_symbols carried;
	struct tsc_conversion tsc; // all zeros until a TIME_CONV record
};

// Makes an event of an MMAP, MMAP2 or KSYMBOL record. Leaves RET's type alone for one to ignore.
struct pm_error *mapping_reader_translate(struct mapping_reader *mappings,
					  const struct perf_record *record, struct event *ret);
