// Buffered output to a descriptor or to memory. The first failure sticks and later writes vanish,
// so a formatter writes freely and its owner checks once.
//
// All zeros is a writer to memory, which also serves to build strings.
#pragma once

#include "base/error.h"
#include "base/text.h"

struct writer {
	char *data;
	size_t size, capacity;
	bool to_descriptor;
	int fd;
	uint64_t flushed; // bytes already handed to fd
	int failure;	  // an errno value
};

bool writer_make_room(struct writer *writer, size_t size);

// Room for SIZE bytes, or NULL after a failure. Fill some of it, then call writer_commit.
static inline char *writer_reserve(struct writer *writer, size_t size)
{
	if (UNLIKELY(size >= writer->capacity - writer->size) && !writer_make_room(writer, size))
		return NULL;
	return writer->data + writer->size;
}

static inline void writer_commit(struct writer *writer, const char *end)
{
	writer->size = end - writer->data;
}

static inline void write_bytes(struct writer *writer, const void *data, size_t size)
{
	char *to = writer_reserve(writer, size);
	if (to && size)
		writer_commit(writer, mempcpy(to, data, size));
}

static inline void write_text(struct writer *writer, struct text text)
{
	write_bytes(writer, text.at, text.length);
}

static inline void write_string(struct writer *writer, const char *string)
{
	write_bytes(writer, string, strlen(string));
}

static inline void write_char(struct writer *writer, char c)
{
	write_bytes(writer, &c, 1);
}

void write_repeated(struct writer *writer, char c, size_t count);
void write_format(struct writer *writer, const char *format, ...) PRINTF(2);

// These put a number at TO, right-aligned in WIDTH columns of PAD, and return its end.
char *put_decimal(char *to, uint64_t value, size_t width, char pad);
char *put_hex(char *to, uint64_t value, size_t width, char pad);

void write_decimal(struct writer *writer, uint64_t value);
void write_signed(struct writer *writer, int64_t value);
void write_hex(struct writer *writer, uint64_t value);

// Unsigned LEB128, which is also protobuf's varint.
void write_varint(struct writer *writer, uint64_t value);

// What a writer to memory holds. A NUL follows it. Empty after a failure.
struct text writer_text(struct writer *writer);

void writer_flush(struct writer *writer);

// Flushes, and reports the first failure, if any, as a failure to write NAME.
struct pm_error *writer_check(struct writer *writer, const char *name);

// Does not flush, and leaves the descriptor open.
void writer_deinit(struct writer *writer);
