// Streaming decoders for what may be wrapped around an input: gzip, zstd and UTF-16.
#pragma once

#include "base/cursor.h"
#include "base/error.h"

enum encoding {
	ENCODING_PLAIN,
	ENCODING_GZIP,
	ENCODING_ZSTD,
	ENCODING_UTF16_LE,
	ENCODING_UTF16_BE,
};

enum {
	// A decoder makes progress whenever it is given this much input and this much room.
	DECODER_STEP = 4
};

enum encoding encoding_detect(struct bytes head);

struct decoder;

// NULL when memory runs out.
struct decoder *decoder_create(enum encoding encoding);
void decoder_destroy(struct decoder *decoder);

// Consumes some of FROM and returns how many bytes it wrote to TO. It may have more to write even
// when FROM is empty, so call it until it makes no progress.
size_t decoder_run(struct decoder *decoder, struct cursor *from, uint8_t *to, size_t room);

// Why decoding has stopped for good, or NULL.
const char *decoder_damage(const struct decoder *decoder);

// Whether the input may end here.
bool decoder_is_at_boundary(const struct decoder *decoder);
