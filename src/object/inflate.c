#include "object/inflate.h"

#include <libdeflate.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/bounds.h"
#include "base/memory.h"

enum {
	// The most that the deflate format can make of one byte.
	DEFLATE_EXPANSION = 1032,
	XZ_MEMORY_LIMIT = 256 << 20,
};

enum attempt {
	ATTEMPT_DONE,
	ATTEMPT_NO_ROOM,
	ATTEMPT_NO_MEMORY,
	ATTEMPT_DAMAGED,
};

// Each of these takes the room at TO in *SIZE, and leaves there how much it wrote.

static enum attempt try_deflate(bool gzip, struct bytes from, uint8_t *to, size_t *size)
{
	struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
	if (!state)
		return ATTEMPT_NO_MEMORY;
	enum libdeflate_result result =
		gzip ? libdeflate_gzip_decompress(state, from.data, from.size, to, *size, size)
		     : libdeflate_zlib_decompress(state, from.data, from.size, to, *size, size);
	libdeflate_free_decompressor(state);
	if (result == LIBDEFLATE_INSUFFICIENT_SPACE)
		return ATTEMPT_NO_ROOM;
	return result == LIBDEFLATE_SUCCESS ? ATTEMPT_DONE : ATTEMPT_DAMAGED;
}

static enum attempt try_zstd(struct bytes from, uint8_t *to, size_t *size)
{
	*size = ZSTD_decompress(to, *size, from.data, from.size);
	switch (ZSTD_getErrorCode(*size)) {
	case ZSTD_error_no_error:
		return ATTEMPT_DONE;
	case ZSTD_error_dstSize_tooSmall:
		return ATTEMPT_NO_ROOM;
	case ZSTD_error_memory_allocation:
		return ATTEMPT_NO_MEMORY;
	default:
		return ATTEMPT_DAMAGED;
	}
}

static enum attempt try_xz(struct bytes from, uint8_t *to, size_t *size)
{
	uint64_t memory = XZ_MEMORY_LIMIT;
	size_t consumed = 0, room = *size;
	*size = 0;
	switch (lzma_stream_buffer_decode(&memory, 0, NULL, from.data, &consumed, from.size, to,
					  size, room)) {
	case LZMA_OK:
		return ATTEMPT_DONE;
	case LZMA_BUF_ERROR:
		return ATTEMPT_NO_ROOM;
	case LZMA_MEM_ERROR:
		return ATTEMPT_NO_MEMORY;
	default:
		return ATTEMPT_DAMAGED;
	}
}

static enum attempt try_method(enum compression method, struct bytes from, uint8_t *to,
			       size_t *size)
{
	switch (method) {
	case COMPRESSION_ZLIB:
	case COMPRESSION_GZIP:
		return try_deflate(method == COMPRESSION_GZIP, from, to, size);
	case COMPRESSION_ZSTD:
		return try_zstd(from, to, size);
	case COMPRESSION_XZ:
		return try_xz(from, to, size);
	default:
		return ATTEMPT_DAMAGED;
	}
}

static struct pm_error *failure(const char *name, enum attempt attempt)
{
	return attempt == ATTEMPT_NO_MEMORY
		       ? error_no_memory()
		       : error_new(PM_ERROR_BAD_DATA, "%s: compressed data is damaged", name);
}

struct pm_error *inflate_exactly(const char *name, enum compression method, struct bytes from,
				 uint64_t size, uint8_t **ret)
{
	uint64_t most = method == COMPRESSION_ZSTD ? limit_decompressed(from.size)
						   : (uint64_t)from.size * DEFLATE_EXPANSION;
	if (size > most || size > SIZE_MAX)
		return failure(name, ATTEMPT_DAMAGED);
	AUTO_FREE uint8_t *block = table_resize(NULL, size, 1);
	TRY_ALLOC(block);
	size_t written = size;
	enum attempt attempt = try_method(method, from, block, &written);
	if (attempt != ATTEMPT_DONE || written != size)
		return failure(name, attempt);
	*ret = TAKE(block);
	return NULL;
}

enum compression compression_of_file(struct bytes file)
{
	if (bytes_start_with(file, "\x1f\x8b", 2))
		return COMPRESSION_GZIP;
	if (bytes_start_with(file, "\x28\xb5\x2f\xfd", 4))
		return COMPRESSION_ZSTD;
	return bytes_start_with(file, "\3757zXZ", 6) ? COMPRESSION_XZ : COMPRESSION_NONE;
}

struct pm_error *inflate_file(const char *name, struct bytes file, byte_vec *ret)
{
	enum attempt attempt = ATTEMPT_NO_ROOM;
	// The room grows only after the data has filled it, so a false size field asks for nothing.
	for (uint64_t room = 8 * (uint64_t)file.size + 1;
	     attempt == ATTEMPT_NO_ROOM && room <= limit_decompressed(file.size); room *= 2) {
		vec_free(ret);
		TRY_ALLOC(vec_reserve(ret, room));
		size_t size = room;
		attempt = try_method(compression_of_file(file), file, ret->at, &size);
		ret->count = attempt == ATTEMPT_DONE ? size : 0;
	}
	return attempt == ATTEMPT_DONE ? NULL : failure(name, attempt);
}
