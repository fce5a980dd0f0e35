#include "source/harvey/reader.h"

#include <inttypes.h>

static struct pm_error *damage(const struct harvey_reader *reader, const char *cause)
{
	return error_new(PM_ERROR_BAD_DATA, "%s: record %" PRIu64 " at byte %" PRIu64 " %s",
			 reader->input->name, reader->records, reader->input->offset, cause);
}

struct pm_error *harvey_reader_next(struct harvey_reader *reader, bool *found)
{
	struct input *input = reader->input;
	struct harvey_record *record = &reader->record;
	*found = false;
	input_release(input);
	TRY(input_fill(input, HARVEY_HEADER_SIZE + sizeof(record->addresses)));
	if (!input->window.size)
		return NULL;
	struct cursor c = cursor_over(input->window, HOST_IS_BIG_ENDIAN);
	record->count = cursor_u8(&c);
	record->unused = cursor_u8(&c);
	record->core = cursor_u16(&c);
	record->type = cursor_u16(&c);
	record->version = cursor_u8(&c);
	record->marker = cursor_u8(&c);
	record->time = cursor_u64(&c);
	if (!c.overrun && record->marker != HARVEY_MARKER)
		return damage(reader, "lacks the marker 0xee");
	if (!c.overrun && record->version != HARVEY_VERSION)
		return damage(reader, "is not of version 1");
	for (size_t i = 0; i < record->count; i++)
		record->addresses[i] = cursor_u64(&c);
	if (c.overrun)
		return damage(reader, "is cut short");
	input_advance(input, c.at - input->window.data);
	reader->records++;
	*found = true;
	return NULL;
}
