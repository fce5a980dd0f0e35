// The protobuf wire format, as far as pprof and simpleperf use it.
#pragma once

#include "base/cursor.h"
#include "base/writer.h"

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_FIXED64 = 1,
	WIRE_BYTES = 2,
	WIRE_FIXED32 = 5,
};

struct proto_field {
	uint64_t number;
	enum wire_type type;
	uint64_t value;	    // 0 for WIRE_BYTES
	struct bytes bytes; // for a varint, its own bytes: so packed and single numbers read alike
};

// Gives false at the end of MESSAGE, and at damage, which sets its overrun.
static inline bool proto_next(struct cursor *message, struct proto_field *ret)
{
	if (!cursor_left(message))
		return false;
	uint64_t tag = cursor_uleb(message);
	const uint8_t *start = message->at;
	*ret = (struct proto_field){.number = tag >> 3, .type = tag & 7};
	if (ret->type == WIRE_VARINT) {
		ret->value = cursor_uleb(message);
		ret->bytes = (struct bytes){start, message->at - start};
	} else if (ret->type == WIRE_BYTES) {
		ret->bytes = cursor_bytes(message, cursor_uleb(message));
	} else if (ret->type == WIRE_FIXED64 || ret->type == WIRE_FIXED32) {
		cursor_skip(message, ret->type == WIRE_FIXED64 ? 8 : 4);
	} else {
		cursor_fail(message);
	}
	if (!ret->number)
		cursor_fail(message);
	return !message->overrun;
}

static inline struct cursor proto_open(const struct proto_field *field)
{
	return cursor_over(field->bytes, false);
}

static inline struct text proto_text(const struct proto_field *field)
{
	return (struct text){(const char *)proto_open(field).at, field->bytes.size};
}

// 0 is every field's default, and is left out.
static inline void proto_write_number(struct writer *out, unsigned number, uint64_t value)
{
	if (!value)
		return;
	write_varint(out, number << 3 | WIRE_VARINT);
	write_varint(out, value);
}

static inline void proto_write_text(struct writer *out, unsigned number, struct text text)
{
	write_varint(out, number << 3 | WIRE_BYTES);
	write_varint(out, text.length);
	write_text(out, text);
}

// Writes what INNER, a writer to memory, holds as a field of OUT, and empties it.
static inline void proto_write_nested(struct writer *out, unsigned number, struct writer *inner)
{
	proto_write_text(out, number, writer_text(inner));
	if (inner->failure)
		out->failure = inner->failure;
	inner->size = 0;
}
