#include "base/writer.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/file.h"
#include "base/vec.h"

enum {
	BUFFER_SIZE = 128 << 10, // stays in a core's own cache
	LONGEST_NUMBER = 20,
};

void writer_flush(struct writer *writer)
{
	if (!writer->to_descriptor)
		return;
	if (!writer->failure && !write_fully(writer->fd, writer->data, writer->size))
		writer->failure = errno;
	writer->flushed += writer->size;
	writer->size = 0;
}

bool writer_make_room(struct writer *writer, size_t size)
{
	writer_flush(writer);
	size_t wanted = MAX(writer->size + size + 1, writer->to_descriptor ? BUFFER_SIZE : 64);
	if (!writer->failure && wanted > writer->capacity &&
	    !vec_grow(&writer->data, &writer->capacity, wanted, 1))
		writer->failure = ENOMEM;
	return !writer->failure;
}

void write_repeated(struct writer *writer, char c, size_t count)
{
	char *to = writer_reserve(writer, count);
	if (to)
		writer_commit(writer, (char *)memset(to, c, count) + count);
}

void write_format(struct writer *writer, const char *format, ...)
{
	for (size_t room = 256;;) {
		char *to = writer_reserve(writer, room);
		if (!to)
			return;
		va_list arguments;
		va_start(arguments, format);
		int length = vsnprintf(to, room, format, arguments);
		va_end(arguments);
		if (length < 0) {
			writer->failure = errno;
			return;
		}
		if ((size_t)length < room) {
			writer_commit(writer, to + length);
			return;
		}
		room = (size_t)length + 1;
	}
}

static size_t decimal_digits(uint64_t value)
{
	size_t digits = 1;
	for (; value >= 10000; value /= 10000)
		digits += 4;
	return digits + (value >= 10) + (value >= 100) + (value >= 1000);
}

static char *put_padding(char *to, size_t digits, size_t width, char pad)
{
	for (; width > digits; width--)
		*to++ = pad;
	return to;
}

char *put_decimal(char *to, uint64_t value, size_t width, char pad)
{
	static const char pairs[] = "00010203040506070809101112131415161718192021222324"
				    "25262728293031323334353637383940414243444546474849"
				    "50515253545556575859606162636465666768697071727374"
				    "75767778798081828384858687888990919293949596979899";
	size_t digits = decimal_digits(value);
	to = put_padding(to, digits, width, pad);
	size_t left = digits;
	for (; left >= 2; left -= 2, value /= 100)
		memcpy(to + left - 2, &pairs[value % 100 * 2], 2);
	if (left)
		*to = (char)('0' + value);
	return to + digits;
}

char *put_hex(char *to, uint64_t value, size_t width, char pad)
{
	size_t digits = (67 - __builtin_clzll(value | 1)) / 4;
	to = put_padding(to, digits, width, pad);
	for (size_t i = digits; i--; value >>= 4)
		to[i] = "0123456789abcdef"[value & 15];
	return to + digits;
}

void write_decimal(struct writer *writer, uint64_t value)
{
	char *to = writer_reserve(writer, LONGEST_NUMBER);
	if (to)
		writer_commit(writer, put_decimal(to, value, 0, 0));
}

void write_signed(struct writer *writer, int64_t value)
{
	if (value < 0)
		write_char(writer, '-');
	write_decimal(writer, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void write_hex(struct writer *writer, uint64_t value)
{
	char *to = writer_reserve(writer, LONGEST_NUMBER);
	if (to)
		writer_commit(writer, put_hex(to, value, 0, 0));
}

void write_varint(struct writer *writer, uint64_t value)
{
	char *to = writer_reserve(writer, LONGEST_NUMBER);
	if (!to)
		return;
	for (; value >= 0x80; value >>= 7)
		*to++ = (char)(value | 0x80);
	*to++ = (char)value;
	writer_commit(writer, to);
}

struct text writer_text(struct writer *writer)
{
	char *end = writer_reserve(writer, 0);
	if (!end || writer->failure)
		return text_of("");
	*end = 0;
	return (struct text){writer->data, writer->size};
}

struct pm_error *writer_check(struct writer *writer, const char *name)
{
	writer_flush(writer);
	if (writer->failure == ENOMEM)
		return error_no_memory();
	errno = writer->failure;
	return writer->failure ? error_system("cannot write %s", name) : NULL;
}

void writer_deinit(struct writer *writer)
{
	free(writer->data);
	*writer = (struct writer){0};
}
