#include "output/perf/header.h"

#include <errno.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

enum {
	ATTR_ENTRY_SIZE = PERF_WRITTEN_ATTR_SIZE + 2 * sizeof(uint64_t),
	ATTR_MMAP_COMM_TASK = 1 << 8 | 1 << 9 | 1 << 13 | 1 << 23 | 1 << 24,
};

static const uint8_t features[] = {FEATURE_OSRELEASE, FEATURE_VERSION,	  FEATURE_ARCH,
				   FEATURE_CMDLINE,   FEATURE_EVENT_DESC, FEATURE_CLOCK_DATA};

void write_padded(struct writer *out, struct text text)
{
	write_text(out, text);
	write_repeated(out, 0, 8 - text.length % 8);
}

void write_record(struct writer *out, uint32_t type, uint16_t misc, struct writer *body)
{
	uint16_t rest[] = {misc, PERF_RECORD_HEADER_SIZE + body->size};
	write_u32(out, type);
	write_bytes(out, rest, sizeof(rest));
	write_bytes(out, body->data, body->size);
	if (body->failure)
		out->failure = body->failure;
	body->size = 0;
}

static void write_counted(struct writer *out, struct text text)
{
	text.length = MIN(text.length, 4096);
	write_u32(out, text.length + 8 - text.length % 8);
	write_padded(out, text);
}

// Names are stored, so the type only has to be one that needs no further description.
static void write_attr(struct writer *out, const struct perf_layout *layout,
		       const struct event_kind *kind)
{
	bool is_clock = strcmp(kind->unit, "nanoseconds") == 0;
	struct perf_attr attr = {
		.type = is_clock ? TYPE_SOFTWARE : TYPE_HARDWARE,
		.size = PERF_WRITTEN_ATTR_SIZE,
		.period = kind->interval_ns ? MAX(1000000000 / kind->interval_ns, 1) : 1,
		.sample_type = layout->sample_type | (kind->has_call_graph ? SAMPLE_CALLCHAIN : 0),
		.flags = ATTR_SAMPLE_ID_ALL | ATTR_MMAP_COMM_TASK |
			 (kind->interval_ns ? ATTR_FREQ : 0),
	};
	uint8_t bytes[PERF_WRITTEN_ATTR_SIZE];
	perf_attr_write(&attr, bytes);
	write_bytes(out, bytes, sizeof(bytes));
}

static void write_event_names(struct writer *out, const struct perf_layout *layout,
			      const struct profile *profile)
{
	write_u32(out, profile->kinds.count);
	write_u32(out, PERF_WRITTEN_ATTR_SIZE);
	vec_each(kind, &profile->kinds) {
		write_attr(out, layout, kind);
		write_u32(out, 1);
		write_counted(out, text_of(kind->name));
		write_u64(out, perf_id_of_kind(kind - profile->kinds.at));
	}
}

// Writes nothing for a feature that is not known.
static void write_feature(struct writer *out, unsigned feature, const struct perf_layout *layout,
			  const struct profile *profile)
{
	const struct origin *origin = &profile->origin;
	if (feature == FEATURE_OSRELEASE && origin->kernel_release) {
		write_counted(out, text_of(origin->kernel_release));
	} else if (feature == FEATURE_VERSION) {
		write_counted(out, text_of(PERF_OUR_VERSION PROFMILL_VERSION));
	} else if (feature == FEATURE_ARCH && origin->arch) {
		write_counted(out, text_of(origin->arch));
	} else if (feature == FEATURE_CMDLINE && origin->command) {
		write_u32(out, 1);
		write_counted(out, text_of(origin->command));
	} else if (feature == FEATURE_EVENT_DESC) {
		write_event_names(out, layout, profile);
	} else if (feature == FEATURE_CLOCK_DATA && origin->wall_clock_offset_ns) {
		write_u32(out, 1); // the section's version
		write_u32(out, CLOCK_MONOTONIC);
		write_u64(out, origin->wall_clock_offset_ns);
		write_u64(out, 0);
	}
}

static uint64_t position(const struct writer *out)
{
	return out->flushed + out->size;
}

static void write_attr_table(struct perf_layout *layout, struct writer *out,
			     const struct profile *profile)
{
	uint64_t ids = position(out);
	layout->kinds = profile->kinds.count;
	for (size_t kind = 0; kind < layout->kinds; kind++)
		write_u64(out, perf_id_of_kind(kind));
	layout->attrs_offset = position(out);
	for (size_t kind = 0; kind < layout->kinds; kind++) {
		write_attr(out, layout, &profile->kinds.at[kind]);
		write_u64(out, ids + kind * sizeof(uint64_t));
		write_u64(out, sizeof(uint64_t));
	}
}

static void place_header(const struct perf_layout *layout, struct writer *out, uint64_t data_size,
			 uint64_t feature_bits)
{
	uint64_t header[PERF_FILE_HEADER_SIZE / sizeof(uint64_t)] = {
		load_u64(PERF_MAGIC_LITTLE, HOST_IS_BIG_ENDIAN),
		PERF_FILE_HEADER_SIZE,
		ATTR_ENTRY_SIZE,
		layout->attrs_offset,
		layout->kinds * ATTR_ENTRY_SIZE,
		layout->data_offset,
		data_size,
		0,
		0,
		feature_bits,
	};
	writer_flush(out);
	if (!out->failure && pwrite(out->fd, header, sizeof(header), 0) != sizeof(header))
		out->failure = errno ?: EIO;
}

static void write_feature_record(struct writer *out, unsigned feature,
				 const struct perf_layout *layout, const struct profile *profile)
{
	AUTO(writer_deinit) struct writer body = {0};
	write_u64(&body, feature);
	write_feature(&body, feature, layout, profile);
	write_repeated(&body, 0, -body.size % 8);
	if (body.size > sizeof(uint64_t) && body.size < UINT16_MAX - PERF_RECORD_HEADER_SIZE)
		write_record(out, RECORD_FEATURE, 0, &body);
}

void perf_layout_update(struct perf_layout *layout, struct writer *out,
			const struct profile *profile)
{
	if (!layout->is_pipe || layout->kinds == profile->kinds.count)
		return;
	AUTO(writer_deinit) struct writer body = {0};
	for (; layout->kinds < profile->kinds.count; layout->kinds++) {
		write_attr(&body, layout, &profile->kinds.at[layout->kinds]);
		write_u64(&body, perf_id_of_kind(layout->kinds));
		write_record(out, RECORD_ATTR, 0, &body);
	}
	for (size_t i = 0; i < ARRAY_SIZE(features); i++)
		write_feature_record(out, features[i], layout, profile);
}

void perf_layout_begin(struct perf_layout *layout, struct writer *out,
		       const struct profile *profile)
{
	layout->is_pipe = !out->to_descriptor || lseek(out->fd, 0, SEEK_CUR) != 0 ||
			  fcntl(out->fd, F_GETFL) & O_APPEND;
	layout->sample_type = SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID | SAMPLE_ADDR |
			      SAMPLE_PERIOD | (profile->origin.has_times ? SAMPLE_TIME : 0) |
			      (profile->origin.has_cpus ? SAMPLE_CPU : 0);
	if (layout->is_pipe) {
		write_u64(out, load_u64(PERF_MAGIC_LITTLE, HOST_IS_BIG_ENDIAN));
		write_u64(out, PERF_PIPE_HEADER_SIZE);
		perf_layout_update(layout, out, profile);
		return;
	}
	write_repeated(out, 0, PERF_FILE_HEADER_SIZE);
	write_attr_table(layout, out, profile);
	layout->data_offset = position(out);
	place_header(layout, out, 0, 0);
}

void perf_layout_end(struct perf_layout *layout, struct writer *out, const struct profile *profile)
{
	if (layout->is_pipe)
		return;
	AUTO(writer_deinit) struct writer sections = {0};
	uint64_t data_end = position(out), bits = 0, starts[ARRAY_SIZE(features) + 1] = {0};
	size_t count = 0;
	for (size_t i = 0; i < ARRAY_SIZE(features); i++) {
		write_feature(&sections, features[i], layout, profile);
		if (sections.size > starts[count]) {
			starts[++count] = sections.size;
			bits |= 1ull << features[i];
		}
	}
	for (size_t i = 0; i < count; i++) {
		write_u64(out, data_end + count * 2 * sizeof(uint64_t) + starts[i]);
		write_u64(out, starts[i + 1] - starts[i]);
	}
	write_text(out, writer_text(&sections));
	if (sections.failure)
		out->failure = sections.failure;
	if (layout->kinds < profile->kinds.count)
		write_attr_table(layout, out, profile);
	place_header(layout, out, data_end - layout->data_offset, bits);
}
