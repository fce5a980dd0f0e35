// Whole-buffer decompression of what ELF files hold: sections, MiniDebugInfo, kernel modules.
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "base/vec.h"

enum compression {
	COMPRESSION_NONE,
	COMPRESSION_ZLIB,
	COMPRESSION_GZIP,
	COMPRESSION_ZSTD,
	COMPRESSION_XZ,
};

// Gives a block of exactly SIZE bytes, to be freed, from zlib or zstd data. NAME is for messages.
struct pm_error *inflate_exactly(const char *name, enum compression method, struct bytes from,
				 uint64_t size, uint8_t **ret);

// Whether FILE is a gzip, zstd or xz file.
enum compression compression_of_file(struct bytes file);

// Fills RET with the content of such a file.
struct pm_error *inflate_file(const char *name, struct bytes file, byte_vec *ret);
