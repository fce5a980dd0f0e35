// The header of a perf.data, and in file mode the tables of attrs and features that it points to.
#include <inttypes.h>

#include "source/perf/metadata.h"

enum {
	SECTION_SIZE = 16,
	FEATURE_WORDS = PERF_FEATURE_BITS / 64,
	// Headers from before there were features end here.
	OLDEST_FILE_HEADER_SIZE = 72,
};

struct section {
	uint64_t offset, size;
};

static struct section read_section(struct cursor *c)
{
	struct section section;
	section.offset = cursor_u64(c);
	section.size = cursor_u64(c);
	return section;
}

bool perf_has_magic(struct bytes head)
{
	return bytes_start_with(head, PERF_MAGIC_LITTLE, PERF_MAGIC_SIZE) ||
	       bytes_start_with(head, PERF_MAGIC_BIG, PERF_MAGIC_SIZE) ||
	       bytes_start_with(head, PERF_MAGIC_OBSOLETE, PERF_MAGIC_SIZE);
}

static struct pm_error *cut_in_header(const struct input *input)
{
	return error_new(PM_ERROR_BAD_DATA, "%s: cut short at byte %zu, within its header",
			 input->name, input->window.size);
}

static struct pm_error *read_attrs(struct perf_metadata *meta, const struct input *input,
				   struct section attrs, uint64_t stride)
{
	struct bytes file = input->file.bytes, table = bytes_slice(file, attrs.offset, attrs.size);
	if (!table.data)
		return error_new(PM_ERROR_BAD_DATA,
				 "%s: cut short or damaged: its event table at byte %" PRIu64
				 " does not fit in its %zu bytes",
				 input->name, attrs.offset, file.size);
	if (stride < PERF_SMALLEST_ATTR + SECTION_SIZE || stride > table.size)
		return error_new(PM_ERROR_BAD_DATA,
				 "%s: damaged header at byte 16: entries of %" PRIu64
				 " bytes cannot make up an event table of %zu",
				 input->name, stride, table.size);
	// Lists that overlap could otherwise make the work quadratic.
	uint64_t id_bytes_left = file.size;
	for (struct cursor c = cursor_over(table, meta->swap); cursor_left(&c) >= stride;) {
		struct bytes attr = cursor_bytes(&c, stride - SECTION_SIZE);
		struct section place = read_section(&c);
		struct bytes ids = bytes_slice(file, place.offset, MIN(place.size, id_bytes_left));
		id_bytes_left -= ids.size;
		TRY(perf_metadata_add_event(meta, attr, ids));
	}
	return NULL;
}

static void read_feature_bits(struct cursor *c, uint64_t bits[FEATURE_WORDS])
{
	for (size_t i = 0; i < FEATURE_WORDS; i++)
		bits[i] = cursor_u64(c);
	// A 32-bit big-endian writer stores 32-bit words, which puts the usual features in the top
	// half.
	if (c->swap != HOST_IS_BIG_ENDIAN && bits[0] >> 32 & 1 << FEATURE_HOSTNAME &&
	    !(bits[0] & 1 << FEATURE_HOSTNAME)) {
		for (size_t i = 0; i < FEATURE_WORDS; i++)
			bits[i] = bits[i] << 32 | bits[i] >> 32;
	}
}

static struct pm_error *read_features(struct perf_metadata *meta, const struct input *input,
				      const uint64_t bits[FEATURE_WORDS])
{
	struct bytes file = input->file.bytes;
	uint64_t table_offset = saturating_add(meta->data_offset, meta->data_size);
	// The reader of records reports these two, and with the offset that matters.
	meta->lacks_features = !meta->data_size || table_offset > file.size;
	struct cursor table = cursor_over(bytes_from(file, table_offset), meta->swap);
	bool readable = !meta->lacks_features;
	for (unsigned feature = 0; readable && feature < PERF_FEATURE_BITS; feature++) {
		if (!(bits[feature / 64] >> feature % 64 & 1))
			continue;
		struct section place = read_section(&table);
		struct cursor body =
			cursor_over(bytes_slice(file, place.offset, place.size), meta->swap);
		body.overrun = table.overrun || cursor_left(&body) != place.size;
		if (!body.overrun && place.size)
			TRY(perf_feature_read(meta, feature, &body));
		if (body.overrun && !meta->lacks_features)
			note_warning(input->notes,
				     "%s: header feature %u at byte %" PRIu64
				     " is cut short or damaged; names and build ids may be missing",
				     input->name, feature,
				     table.overrun ? (uint64_t)file.size : place.offset);
		meta->lacks_features |= body.overrun;
	}
	return NULL;
}

static struct pm_error *read_file_header(struct perf_metadata *meta, struct input *input,
					 uint64_t header_size)
{
	TRY(input_make_mapped(input));
	struct cursor c = cursor_over(bytes_slice(input->window, 0, header_size), meta->swap);
	if (!cursor_skip(&c, PERF_PIPE_HEADER_SIZE))
		return cut_in_header(input);
	uint64_t stride = cursor_u64(&c);
	struct section attrs = read_section(&c), data = read_section(&c);
	read_section(&c); // event types, long obsolete
	uint64_t bits[FEATURE_WORDS];
	read_feature_bits(&c, bits);
	meta->data_offset = data.offset;
	meta->data_size = data.size;
	if (data.offset < header_size)
		return error_new(
			PM_ERROR_BAD_DATA,
			"%s: damaged header at byte 40: records cannot start at byte %" PRIu64,
			input->name, data.offset);
	TRY(read_attrs(meta, input, attrs, stride));
	TRY(read_features(meta, input, bits));
	input_seek(input, data.offset);
	return NULL;
}

struct pm_error *perf_metadata_read(struct perf_metadata *meta, struct input *input)
{
	TRY(input_fill(input, PERF_PIPE_HEADER_SIZE));
	struct bytes head = input->window;
	if (!head.size)
		return error_new(PM_ERROR_BAD_DATA, "%s: the file is empty", input->name);
	if (!perf_has_magic(head))
		return error_new(
			PM_ERROR_BAD_DATA,
			"%s: not a perf.data file: it does not begin with " PERF_MAGIC_LITTLE,
			input->name);
	if (bytes_start_with(head, PERF_MAGIC_OBSOLETE, PERF_MAGIC_SIZE))
		return error_new(PM_ERROR_UNSUPPORTED,
				 "%s: version 1 of perf.data (" PERF_MAGIC_OBSOLETE
				 ", before Linux 3.4) is not supported",
				 input->name);
	if (head.size < PERF_PIPE_HEADER_SIZE)
		return cut_in_header(input);
	meta->swap = bytes_start_with(head, PERF_MAGIC_BIG, PERF_MAGIC_SIZE) != HOST_IS_BIG_ENDIAN;
	uint64_t header_size = load_u64(head.data + PERF_MAGIC_SIZE, meta->swap);
	meta->is_pipe = header_size == PERF_PIPE_HEADER_SIZE;
	if (meta->is_pipe) {
		input_advance(input, PERF_PIPE_HEADER_SIZE);
		return NULL;
	}
	if (header_size < OLDEST_FILE_HEADER_SIZE || header_size > UINT16_MAX)
		return error_new(PM_ERROR_BAD_DATA,
				 "%s: damaged header at byte 8: it cannot be %" PRIu64
				 " bytes long",
				 input->name, header_size);
	return read_file_header(meta, input, header_size);
}
