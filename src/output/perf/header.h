// The parts of an exported perf.data that describe it. All is written in our own byte order.
#pragma once

#include "base/writer.h"
#include "format/perf.h"
#include "model/profile.h"

static inline void write_u32(struct writer *out, uint32_t value)
{
	write_bytes(out, &value, sizeof(value));
}

static inline void write_u64(struct writer *out, uint64_t value)
{
	write_bytes(out, &value, sizeof(value));
}

// With its NUL, and padded to whole words.
void write_padded(struct writer *out, struct text text);

// Writes what BODY holds as a record, and empties it.
void write_record(struct writer *out, uint32_t type, uint16_t misc, struct writer *body);

// A file that can seek gets file mode, and anything else pipe mode.
struct perf_layout {
	bool is_pipe;
	size_t kinds; // how many have been described
	uint64_t attrs_offset, data_offset;
	uint64_t sample_type; // the fields that all events have
};

// Writes all that precedes the records. Until perf_layout_end, the file reads as a killed
// recording.
void perf_layout_begin(struct perf_layout *layout, struct writer *out,
		       const struct profile *profile);

// Call this before a record of a kind that was added since.
void perf_layout_update(struct perf_layout *layout, struct writer *out,
			const struct profile *profile);

void perf_layout_end(struct perf_layout *layout, struct writer *out, const struct profile *profile);

static inline uint64_t perf_id_of_kind(uint32_t kind)
{
	return (uint64_t)kind + 1;
}
