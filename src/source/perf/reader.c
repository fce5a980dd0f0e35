#include "source/perf/reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum {
	LARGEST_PIPE_PRELUDE = 64 << 20
};

static struct pm_error *add_stream(struct perf_reader *reader, struct input *input, uint64_t end)
{
	struct record_stream stream = {.input = input, .swap = reader->meta.swap, .end = end};
	TRY_ALLOC(vec_push(&reader->streams, stream));
	return NULL;
}

static struct pm_error *open_member(struct perf_reader *reader, const char *path,
				    const struct notes *notes)
{
	TRY_ALLOC(vec_push(&reader->owned_inputs, NULL));
	return input_open_regular(path, notes, &vec_last(&reader->owned_inputs));
}

static char *member_path(struct text directory, const char *name, int number)
{
	char *path;
	int length = number < 0 ? asprintf(&path, "%.*s/%s", TEXT_ARG(directory), name)
				: asprintf(&path, "%.*s/%s.%d", TEXT_ARG(directory), name, number);
	return length < 0 ? NULL : path;
}

static struct pm_error *open_data_files(struct perf_reader *reader, struct text directory,
					const struct notes *notes)
{
	for (int number = 0;; number++) {
		AUTO_FREE char *path = member_path(directory, "data", number);
		TRY_ALLOC(path);
		if (access(path, F_OK) < 0) {
			if (!number && reader->meta.is_split)
				note_warning(notes, "%s is missing, and with it the samples", path);
			break;
		}
		TRY(open_member(reader, path, notes));
		TRY(add_stream(reader, vec_last(&reader->owned_inputs), UINT64_MAX));
		reader->ignores_rounds = true;
	}
	TRY_ALLOC(reader->kallsyms_path = member_path(directory, "kcore_dir/kallsyms", -1));
	if (access(reader->kallsyms_path, F_OK) < 0)
		free(TAKE(reader->kallsyms_path));
	return NULL;
}

// Applies the records at a pipe's start that describe it, but leaves them to be read. Attrs go
// first, since some versions of perf send the events' names before the events.
static struct pm_error *peek_at_prelude(struct perf_reader *reader, struct input *input, bool attrs)
{
	struct perf_metadata *meta = &reader->meta;
	for (uint64_t at = 0; at < LARGEST_PIPE_PRELUDE;) {
		reader->metadata_end = input->offset + at;
		TRY(input_fill(input, at + PERF_RECORD_HEADER_SIZE));
		if (input->window.size < at + PERF_RECORD_HEADER_SIZE)
			break;
		struct record_header header =
			record_header_read(input->window.data + at, meta->swap);
		if (header.type < RECORD_FIRST_OF_TOOL || header.type >= RECORD_COMPRESSED ||
		    header.size < PERF_RECORD_HEADER_SIZE)
			break;
		TRY(input_fill(input, at + header.size));
		struct bytes body = bytes_slice(input->window, at + PERF_RECORD_HEADER_SIZE,
						header.size - PERF_RECORD_HEADER_SIZE);
		if (!body.data)
			break;
		if ((header.type == RECORD_ATTR) == attrs)
			TRY(perf_metadata_apply(meta, header.type, header.misc, body));
		at = saturating_add(at + header.size,
				    record_payload_size(header.type, body, meta->swap));
		reader->metadata_end = input->offset + MIN(at, LARGEST_PIPE_PRELUDE);
	}
	return NULL;
}

static struct pm_error *open_main_stream(struct perf_reader *reader, struct input *input)
{
	struct perf_metadata *meta = &reader->meta;
	TRY(perf_metadata_read(meta, input));
	bool has_size = !meta->is_pipe && meta->data_size;
	TRY(add_stream(reader, input,
		       has_size ? MIN(saturating_add(meta->data_offset, meta->data_size), INT64_MAX)
				: UINT64_MAX));
	reader->streams.at[0].was_killed = !meta->is_pipe && !meta->data_size;
	reader->is_damaged = meta->lacks_features;
	reader->initial_maps = cursor_over(meta->simpleperf_init_maps, meta->swap);
	if (meta->is_pipe) {
		TRY(peek_at_prelude(reader, input, true));
		TRY(peek_at_prelude(reader, input, false));
	}
	// Buffers that were written backwards hold their newest record first.
	vec_each(event, &meta->events)
		reader->ignores_rounds |= (event->attr.flags & ATTR_WRITE_BACKWARD) != 0;
	return NULL;
}

struct pm_error *perf_reader_open(struct input *input, bool file_order, struct perf_reader **ret)
{
	OWNED(perf_reader_close) struct perf_reader *reader = calloc(1, sizeof(*reader));
	TRY_ALLOC(reader);
	reader->file_order = file_order;
	struct text directory = text_of(input->name);
	if (input->is_directory) {
		AUTO_FREE char *path = member_path(directory, "data", -1);
		TRY_ALLOC(path);
		if (access(path, F_OK) < 0)
			return error_new(
				PM_ERROR_BAD_DATA,
				"%s: a directory, but not perf's: it has no file called data",
				input->name);
		TRY(open_member(reader, path, input->notes));
		TRY(open_main_stream(reader, reader->owned_inputs.at[0]));
	} else {
		TRY(open_main_stream(reader, input));
		if (!text_take_suffix(&directory, "/data"))
			directory = text_of(".");
	}
	// Given only the header of a directory, look beside it for the rest.
	reader->is_directory =
		input->is_directory || (reader->meta.is_split && !reader->meta.is_pipe);
	if (reader->is_directory)
		TRY(open_data_files(reader, directory, input->notes));
	reader->order.streams = reader->streams.at;
	reader->order.stream_count = reader->streams.count;
	*ret = TAKE(reader);
	return NULL;
}

void perf_reader_close(struct perf_reader *reader)
{
	if (!reader)
		return;
	record_order_deinit(&reader->order);
	vec_each(stream, &reader->streams)
		record_stream_deinit(stream);
	vec_free(&reader->streams);
	vec_each(input, &reader->owned_inputs)
		input_close(*input);
	vec_free(&reader->owned_inputs);
	perf_metadata_deinit(&reader->meta);
	free(reader->kallsyms_path);
	free(reader);
}

// Newer simpleperf keeps the mappings that existed at the start in a feature section.
static bool next_initial_map(struct perf_reader *reader, struct raw_record *ret)
{
	struct cursor *c = &reader->initial_maps;
	const uint8_t *from = cursor_skip(c, PERF_RECORD_HEADER_SIZE);
	if (!from)
		return false;
	struct record_header header = record_header_read(from, c->swap);
	*ret = (struct raw_record){
		header.type, header.misc, false,
		from - reader->streams.at[0].input->file.bytes.data,
		cursor_bytes(c, (uint64_t)header.size - PERF_RECORD_HEADER_SIZE)};
	return !c->overrun;
}

static struct pm_error *next_in_file_order(struct perf_reader *reader, struct raw_record *ret)
{
	if (UNLIKELY(cursor_left(&reader->initial_maps)) && next_initial_map(reader, ret))
		return NULL;
	for (ret->body.data = NULL; reader->current < reader->streams.count; reader->current++) {
		struct record_stream *stream = &reader->streams.at[reader->current];
		TRY(record_stream_next(stream, ret));
		if (LIKELY(ret->body.data))
			break;
		reader->is_damaged |= stream->is_damaged;
	}
	if (UNLIKELY(ret->body.data && ret->type >= RECORD_FIRST_OF_TOOL &&
		     ret->offset >= reader->metadata_end))
		TRY(perf_metadata_apply(&reader->meta, ret->type, ret->misc, ret->body));
	return NULL;
}

static struct pm_error *next_in_time_order(struct perf_reader *reader, struct raw_record *ret)
{
	struct record_order *order = &reader->order;
	while (!record_order_has_ready(order)) {
		if (reader->pending_mark.body.data || reader->current == reader->streams.count) {
			*ret = reader->pending_mark;
			reader->pending_mark.body.data = NULL;
			return NULL;
		}
		TRY(next_in_file_order(reader, ret));
		if (UNLIKELY(!ret->body.data)) {
			TRY(record_order_mark(order, true));
		} else if (UNLIKELY(ret->type == RECORD_FINISHED_ROUND &&
				    !reader->ignores_rounds)) {
			TRY(record_order_mark(order, false));
			reader->pending_mark = *ret;
		} else {
			uint64_t time = perf_record_time(&reader->meta, ret);
			if (!time)
				return NULL;
			TRY(record_order_add(order, reader->current, ret, time));
		}
	}
	uint64_t time = order->waiting.at[order->next].time;
	reader->counts.late += time < reader->last_time;
	reader->last_time = MAX(reader->last_time, time);
	return record_order_take(order, ret);
}

static void count_record(struct perf_reader *reader, const struct perf_record *record)
{
	struct perf_counts *counts = &reader->counts;
	counts->records++;
	if (UNLIKELY(record->is_malformed) && !counts->malformed++)
		reader->first_malformed = record->raw.offset;
	if (LIKELY(record->raw.type == RECORD_SAMPLE))
		return;
	struct cursor c = cursor_over(record->body, reader->meta.swap);
	uint64_t first = cursor_u64(&c);
	if (record->raw.type == RECORD_LOST)
		counts->lost = saturating_add(counts->lost, cursor_u64(&c));
	else if (record->raw.type == RECORD_LOST_SAMPLES)
		counts->lost_samples = saturating_add(counts->lost_samples, first);
	counts->throttlings += record->raw.type == RECORD_THROTTLE;
	counts->unknown += !perf_record_type_name(record->raw.type);
}

static void report_skipped(struct perf_reader *reader)
{
	const struct input *input = reader->streams.at[0].input;
	if (reader->counts.malformed)
		note_warning(input->notes,
			     "%s: skipped %" PRIu64
			     " records that are too short for their fields or "
			     "belong to no event, the first at byte %" PRIu64,
			     input->name, reader->counts.malformed, reader->first_malformed);
	if (reader->counts.unknown)
		note_remark(input->notes, "%s: skipped %" PRIu64 " records of unknown types",
			    input->name, reader->counts.unknown);
	reader->is_damaged |= reader->counts.malformed > 0;
}

struct pm_error *perf_reader_next(struct perf_reader *reader, const struct perf_record **ret)
{
	struct perf_record *record = &reader->record;
	TRY(reader->file_order ? next_in_file_order(reader, &record->raw)
			       : next_in_time_order(reader, &record->raw));
	if (UNLIKELY(!record->raw.body.data)) {
		if (!reader->finished)
			report_skipped(reader);
		reader->finished = true;
		*ret = NULL;
		return NULL;
	}
	perf_record_decode(&reader->meta, record);
	count_record(reader, record);
	*ret = record;
	return NULL;
}

double perf_reader_progress(const struct perf_reader *reader)
{
	// Without rounds, all is read before the first record is delivered.
	if (reader->current == reader->streams.count)
		return reader->ignores_rounds || reader->order.round == 0
			       ? percent(reader->order.next, reader->order.ready) / 100
			       : 1;
	return input_progress(reader->streams.at[reader->current].input);
}
