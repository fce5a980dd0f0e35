// Limits on untrusted input, each well above real use. docs/limits.md states them for users.
#pragma once

#include <stdint.h>

enum {
	LIMIT_LINE_BYTES = 16 << 20,
	LIMIT_PACKET_BYTES = 4 << 20, // from a GDB server, and of a document that it sends
	LIMIT_STACK_DEPTH = 100000,
	LIMIT_INLINE_DEPTH = 256,
	LIMIT_NAME_BYTES = 64 << 10, // of a demangled name
	LIMIT_EXPANSION = 10000,
	LIMIT_SOURCE_BYTES = 32 << 20, // of a source file that is shown
};

// The most that COMPRESSED bytes may turn into.
static inline uint64_t limit_decompressed(uint64_t compressed)
{
	return (256ull << 20) + compressed * LIMIT_EXPANSION;
}
