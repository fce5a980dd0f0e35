// Cuts one file or pipe into records. It unpacks compressed chunks, joins split records and steps
// over the payloads that follow some records, so its user sees only whole, plain ones.
#pragma once

#include "base/decoder.h"
#include "base/input.h"
#include "format/perf.h"

struct raw_record {
	uint32_t type;
	uint16_t misc;
	bool is_mapped;	   // it lies in the input's mapping; otherwise it lasts until the next one
	uint64_t offset;   // in the file; for a compressed record, that of the chunk that ended it
	struct bytes body; // without the header. No data means that the stream has ended.
};

struct record_stream {
	struct input *input; // borrowed
	bool swap;
	uint64_t end;	 // where the records stop, or UINT64_MAX at the input's end
	bool was_killed; // the file has no header size for its records
	bool ended, is_damaged;

	uint64_t pending; // bytes of the last record and its payload, still to be stepped over
	struct decoder *decoder;
	struct cursor chunk; // what is left of the current compressed chunk
	bool draining;	     // the decoder may have more for us
	uint64_t chunk_offset;
	byte_vec unpacked;
	size_t unpacked_at;
	byte_vec joined;
};

struct record_header {
	uint32_t type, size;
	uint16_t misc;
};

static inline struct record_header record_header_read(const uint8_t *from, bool swap)
{
	struct record_header header = {load_u32(from, swap), load_u16(from + 6, swap),
				       load_u16(from + 4, swap)};
	if (UNLIKELY(header.type >= RECORD_FIRST_OF_SIMPLEPERF && header.type <= UINT16_MAX)) {
		header.size |= (uint32_t)header.misc << 16;
		header.misc = 0;
	}
	return header;
}

// The bytes that follow a record outside its own size.
uint64_t record_payload_size(uint32_t type, struct bytes body, bool swap);

// Damage ends the stream, with a warning that gives its offset.
struct pm_error *record_stream_next(struct record_stream *stream, struct raw_record *ret);

void record_stream_deinit(struct record_stream *stream);
