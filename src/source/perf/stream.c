#include "source/perf/stream.h"

#include <inttypes.h>

enum {
	UNPACK_STEP = 256 << 10,
	// Records that perf compresses are at most 64 kB; simpleperf's own can be larger.
	LARGEST_UNPACKED_RECORD = 256 << 20,
};

uint64_t record_payload_size(uint32_t type, struct bytes body, bool swap)
{
	struct cursor c = cursor_over(body, swap);
	if (type == RECORD_AUXTRACE)
		return cursor_u64(&c);
	// Old simpleperf keeps the payload inside the record.
	if (type == RECORD_TRACING_DATA && body.size <= sizeof(uint64_t))
		return ((uint64_t)cursor_u32(&c) + 7) & ~7ull;
	return 0;
}

static void stop(struct record_stream *stream, uint64_t offset, const char *cause)
{
	note_warning(stream->input->notes,
		     "%s: %s at byte %" PRIu64 "; the records before it were read",
		     stream->input->name, cause, offset);
	stream->ended = stream->is_damaged = true;
}

static void stop_at_end(struct record_stream *stream)
{
	const struct input *input = stream->input;
	if (stream->was_killed)
		stop(stream, input->offset, "the recording was never finished, and breaks off");
	else if (input->offset < stream->end && (input->window.size || stream->end != UINT64_MAX))
		stop(stream, input->offset, "the recording is cut short or damaged");
	else if (stream->unpacked_at < stream->unpacked.count)
		stop(stream, stream->chunk_offset, "a compressed record is cut short");
	stream->ended = true;
}

// Takes the next whole record out of what the chunks so far unpack to, if there is one.
static struct pm_error *next_unpacked(struct record_stream *stream, struct raw_record *ret)
{
	byte_vec *unpacked = &stream->unpacked;
	for (;;) {
		size_t left = unpacked->count - stream->unpacked_at;
		if (left >= PERF_RECORD_HEADER_SIZE) {
			const uint8_t *at = unpacked->at + stream->unpacked_at;
			struct record_header header = record_header_read(at, stream->swap);
			if (header.size < PERF_RECORD_HEADER_SIZE ||
			    header.size > LARGEST_UNPACKED_RECORD) {
				stop(stream, stream->chunk_offset,
				     "a compressed record is damaged");
				return NULL;
			}
			if (header.size <= left) {
				stream->unpacked_at += header.size;
				*ret = (struct raw_record){header.type,
							   header.misc,
							   false,
							   stream->chunk_offset,
							   {at + PERF_RECORD_HEADER_SIZE,
							    header.size - PERF_RECORD_HEADER_SIZE}};
				return NULL;
			}
		}
		if (left && stream->unpacked_at)
			memmove(unpacked->at, unpacked->at + stream->unpacked_at, left);
		unpacked->count = left;
		stream->unpacked_at = 0;
		TRY_ALLOC(vec_reserve(unpacked, left + UNPACK_STEP));
		const uint8_t *before = stream->chunk.at;
		size_t added = decoder_run(stream->decoder, &stream->chunk, unpacked->at + left,
					   UNPACK_STEP);
		unpacked->count += added;
		if (!added && stream->chunk.at == before)
			break;
	}
	stream->draining = false;
	if (decoder_damage(stream->decoder)) {
		char cause[160] = "compressed data cannot be unpacked (";
		strcat(strncat(cause, decoder_damage(stream->decoder), 100), ")");
		stop(stream, stream->chunk_offset, cause);
	}
	return NULL;
}

static struct pm_error *begin_chunk(struct record_stream *stream, const struct raw_record *record)
{
	if (!stream->decoder)
		TRY_ALLOC(stream->decoder = decoder_create(ENCODING_ZSTD));
	stream->chunk = cursor_over(record->body, stream->swap);
	if (record->type == RECORD_COMPRESSED2) {
		// Padding follows, which must not reach the decoder.
		uint64_t size = cursor_u64(&stream->chunk);
		stream->chunk =
			cursor_split(&stream->chunk, MIN(size, cursor_left(&stream->chunk)));
	}
	stream->chunk_offset = record->offset;
	stream->draining = true;
	return NULL;
}

enum {
	RECORDS_AHEAD = 3,
	BYTES_AHEAD = 2048,
	FETCHED_OF_RECORD = 320,
};

static bool is_chunk(uint32_t type)
{
	return type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2;
}

static struct pm_error *skip_pending(struct record_stream *stream)
{
	struct input *input = stream->input;
	uint64_t start = input->offset, size = stream->pending;
	stream->pending = 0;
	if (LIKELY(size <= input->window.size)) {
		input_advance(input, size);
		return NULL;
	}
	TRY(input_skip(input, size));
	if (input->offset - start < size)
		stop(stream, start, "the recording is cut short within a record");
	return NULL;
}

// The record stays in the window until the next call, so a pipe's buffer cannot move under it.
static struct pm_error *next_stored(struct record_stream *stream, struct raw_record *ret)
{
	struct input *input = stream->input;
	TRY(skip_pending(stream));
	if (UNLIKELY(stream->ended))
		return NULL;
	input_release(input);
	TRY(input_fill(input, PERF_RECORD_HEADER_SIZE));
	uint64_t room = stream->end - MIN(input->offset, stream->end);
	if (UNLIKELY(MIN(input->window.size, room) < PERF_RECORD_HEADER_SIZE)) {
		stop_at_end(stream);
		return NULL;
	}
	struct record_header header = record_header_read(input->window.data, stream->swap);
	TRY(input_fill(input, header.size));
	size_t size = MIN(MIN(input->window.size, room), header.size);
	// The start of a cut chunk still holds whole records.
	if (UNLIKELY(size < PERF_RECORD_HEADER_SIZE || header.type > UINT16_MAX ||
		     (size < header.size && !is_chunk(header.type)))) {
		stop_at_end(stream);
		return NULL;
	}
	*ret = (struct raw_record){
		header.type,
		header.misc,
		input->is_mapped,
		input->offset,
		{input->window.data + PERF_RECORD_HEADER_SIZE, size - PERF_RECORD_HEADER_SIZE}};
	// Records tend to be of one size, and each header would otherwise wait for the one before.
	size_t ahead = MAX(RECORDS_AHEAD * size, BYTES_AHEAD);
	for (size_t at = ahead; at < MIN(ahead + MIN(size, FETCHED_OF_RECORD), input->window.size);
	     at += 64)
		__builtin_prefetch(input->window.data + at);
	stream->pending = header.size;
	if (UNLIKELY(header.type >= RECORD_FIRST_OF_TOOL))
		stream->pending = saturating_add(
			header.size, record_payload_size(header.type, ret->body, stream->swap));
	return NULL;
}

// The pieces of a split record hold a whole record, header and all.
static void finish_joined(struct record_stream *stream, struct raw_record *record)
{
	byte_vec *joined = &stream->joined;
	if (joined->count >= PERF_RECORD_HEADER_SIZE) {
		struct record_header header = record_header_read(joined->at, stream->swap);
		*record = (struct raw_record){header.type,
					      header.misc,
					      false,
					      record->offset,
					      {joined->at + PERF_RECORD_HEADER_SIZE,
					       joined->count - PERF_RECORD_HEADER_SIZE}};
	}
	joined->count = 0;
}

struct pm_error *record_stream_next(struct record_stream *stream, struct raw_record *ret)
{
	for (;;) {
		ret->body.data = NULL;
		if (stream->ended)
			return NULL;
		TRY(stream->draining ? next_unpacked(stream, ret) : next_stored(stream, ret));
		if (!ret->body.data)
			continue;
		if (LIKELY(ret->type < RECORD_COMPRESSED))
			return NULL;
		if (is_chunk(ret->type) && !stream->draining) {
			TRY(begin_chunk(stream, ret));
		} else if (ret->type == RECORD_SIMPLEPERF_SPLIT) {
			TRY_ALLOC(vec_append(&stream->joined, ret->body.data, ret->body.size));
		} else {
			if (ret->type == RECORD_SIMPLEPERF_SPLIT_END)
				finish_joined(stream, ret);
			return NULL;
		}
	}
}

void record_stream_deinit(struct record_stream *stream)
{
	decoder_destroy(stream->decoder);
	vec_free(&stream->unpacked);
	vec_free(&stream->joined);
}
