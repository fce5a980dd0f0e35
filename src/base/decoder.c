#include "base/decoder.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "base/bounds.h"

struct decoder {
	enum encoding encoding;
	z_stream gzip;
	ZSTD_DCtx *zstd;
	uint64_t consumed, produced;
	const char *damage;
	bool at_boundary;
};

enum encoding encoding_detect(struct bytes head)
{
	if (bytes_start_with(head, "\x1f\x8b\x08", 3))
		return ENCODING_GZIP;
	// The second is a skippable frame, which parallel zstd compressors begin with.
	if (bytes_start_with(head, "\x28\xb5\x2f\xfd", 4) ||
	    bytes_start_with(head, "\x50\x2a\x4d\x18", 4))
		return ENCODING_ZSTD;
	if (bytes_start_with(head, "\xff\xfe", 2))
		return ENCODING_UTF16_LE;
	return bytes_start_with(head, "\xfe\xff", 2) ? ENCODING_UTF16_BE : ENCODING_PLAIN;
}

struct decoder *decoder_create(enum encoding encoding)
{
	struct decoder *decoder = calloc(1, sizeof(*decoder));
	if (!decoder)
		return NULL;
	decoder->encoding = encoding;
	if ((encoding == ENCODING_GZIP && inflateInit2(&decoder->gzip, 16 + MAX_WBITS) != Z_OK) ||
	    (encoding == ENCODING_ZSTD && !(decoder->zstd = ZSTD_createDCtx()))) {
		free(decoder);
		return NULL;
	}
	return decoder;
}

void decoder_destroy(struct decoder *decoder)
{
	if (!decoder)
		return;
	if (decoder->encoding == ENCODING_GZIP)
		inflateEnd(&decoder->gzip);
	ZSTD_freeDCtx(decoder->zstd);
	free(decoder);
}

static size_t run_gzip(struct decoder *decoder, struct cursor *from, uint8_t *to, size_t room)
{
	z_stream *stream = &decoder->gzip;
	if (decoder->at_boundary) {
		// Members may follow one another, with zeros as padding.
		while (cursor_left(from) && !*from->at)
			from->at++;
		if (!cursor_left(from))
			return 0;
		inflateReset(stream);
	}
	stream->next_in = from->at;
	stream->avail_in = MIN(cursor_left(from), 1u << 30);
	stream->next_out = to;
	stream->avail_out = MIN(room, 1u << 30);
	int status = inflate(stream, Z_NO_FLUSH);
	from->at = stream->next_in;
	decoder->at_boundary = status == Z_STREAM_END;
	if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
		decoder->damage = stream->msg ? stream->msg : zError(status);
	return stream->next_out - to;
}

static size_t run_zstd(struct decoder *decoder, struct cursor *from, uint8_t *to, size_t room)
{
	// A failing call does not tell what it wrote, so small steps lose less to damage.
	ZSTD_inBuffer in = {from->at, MIN(cursor_left(from), 16 << 10), 0};
	ZSTD_outBuffer out = {to, room, 0};
	size_t status = ZSTD_decompressStream(decoder->zstd, &out, &in);
	from->at += in.pos;
	if (ZSTD_isError(status))
		decoder->damage = ZSTD_getErrorName(status);
	else if (in.pos || out.pos)
		decoder->at_boundary = status == 0;
	return out.pos;
}

static uint8_t *put_utf8(uint8_t *to, uint32_t code)
{
	static const uint8_t lead[] = {0, 0xc0, 0xe0, 0xf0};
	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
	*to++ = lead[more] | code >> 6 * more;
	while (more--)
		*to++ = 0x80 | (code >> 6 * more & 0x3f);
	return to;
}

static size_t run_utf16(struct decoder *decoder, struct cursor *from, uint8_t *to, size_t room)
{
	bool swap = (decoder->encoding == ENCODING_UTF16_BE) != HOST_IS_BIG_ENDIAN;
	uint8_t *at = to;
	while (cursor_left(from) >= 2 && room - (at - to) >= DECODER_STEP) {
		uint32_t code = load_u16(from->at, swap);
		if (code >> 10 == 0xd800 >> 10) {
			if (cursor_left(from) < 4)
				break;
			uint32_t low = load_u16(from->at + 2, swap);
			if (low >> 10 == 0xdc00 >> 10) {
				code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
				from->at += 2;
			}
		}
		from->at += 2;
		at = put_utf8(at, code);
	}
	decoder->at_boundary = !cursor_left(from);
	return at - to;
}

size_t decoder_run(struct decoder *decoder, struct cursor *from, uint8_t *to, size_t room)
{
	if (decoder->damage)
		return 0;
	const uint8_t *start = from->at;
	size_t produced = decoder->encoding == ENCODING_GZIP   ? run_gzip(decoder, from, to, room)
			  : decoder->encoding == ENCODING_ZSTD ? run_zstd(decoder, from, to, room)
							       : run_utf16(decoder, from, to, room);
	decoder->consumed += from->at - start;
	decoder->produced += produced;
	if (decoder->produced > limit_decompressed(decoder->consumed))
		decoder->damage = "it expands more than 10,000-fold, which is the limit";
	return produced;
}

const char *decoder_damage(const struct decoder *decoder)
{
	return decoder->damage;
}

bool decoder_is_at_boundary(const struct decoder *decoder)
{
	return decoder->at_boundary;
}
