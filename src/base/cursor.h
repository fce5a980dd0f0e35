// The one way to read binary input. Past the end, reads give 0 and set overrun, so a parser reads
// its fields freely and checks once. No read needs alignment.
#pragma once

#include "base/macros.h"

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

struct bytes {
	const uint8_t *data;
	size_t size;
};

struct cursor {
	const uint8_t *at, *end;
	bool swap; // the data's byte order is not ours
	bool overrun;
};

static inline uint16_t load_u16(const void *from, bool swap)
{
	uint16_t value;
	memcpy(&value, from, sizeof(value));
	return swap ? __builtin_bswap16(value) : value;
}

static inline uint32_t load_u32(const void *from, bool swap)
{
	uint32_t value;
	memcpy(&value, from, sizeof(value));
	return swap ? __builtin_bswap32(value) : value;
}

static inline uint64_t load_u64(const void *from, bool swap)
{
	uint64_t value;
	memcpy(&value, from, sizeof(value));
	return swap ? __builtin_bswap64(value) : value;
}

// SIZE bytes from OFFSET on, or no data if they do not all lie within WHOLE.
static inline struct bytes bytes_slice(struct bytes whole, uint64_t offset, uint64_t size)
{
	if (!whole.data || offset > whole.size || size > whole.size - offset)
		return (struct bytes){0};
	return (struct bytes){whole.data + offset, size};
}

// All of WHOLE from OFFSET on.
static inline struct bytes bytes_from(struct bytes whole, uint64_t offset)
{
	return bytes_slice(whole, offset, whole.size - offset);
}

static inline bool bytes_start_with(struct bytes bytes, const void *prefix, size_t size)
{
	return bytes.size >= size && memcmp(bytes.data, prefix, size) == 0;
}

static inline struct cursor cursor_over(struct bytes bytes, bool swap)
{
	const uint8_t *at = bytes.data ? bytes.data : (const uint8_t *)"";
	return (struct cursor){at, at + (bytes.data ? bytes.size : 0), swap, false};
}

static inline size_t cursor_left(const struct cursor *c)
{
	return c->end - c->at;
}

static inline struct bytes cursor_rest(const struct cursor *c)
{
	return (struct bytes){c->at, cursor_left(c)};
}

static inline void cursor_fail(struct cursor *c)
{
	c->at = c->end;
	c->overrun = true;
}

// Steps over SIZE bytes and returns them, or NULL if there are fewer.
static inline const uint8_t *cursor_skip(struct cursor *c, uint64_t size)
{
	if (UNLIKELY(size > cursor_left(c))) {
		cursor_fail(c);
		return NULL;
	}
	c->at += size;
	return c->at - size;
}

// The same for COUNT items of WIDTH bytes, whose product may overflow.
static inline const uint8_t *cursor_array(struct cursor *c, uint64_t count, size_t width)
{
	uint64_t size;
	return cursor_skip(c, __builtin_mul_overflow(count, width, &size) ? UINT64_MAX : size);
}

static inline struct bytes cursor_bytes(struct cursor *c, uint64_t size)
{
	const uint8_t *data = cursor_skip(c, size);
	return (struct bytes){data, data ? size : 0};
}

// A cursor over the next SIZE bytes, which C steps over.
static inline struct cursor cursor_split(struct cursor *c, uint64_t size)
{
	struct cursor part = cursor_over(cursor_bytes(c, size), c->swap);
	part.overrun = c->overrun;
	return part;
}

static inline uint8_t cursor_u8(struct cursor *c)
{
	const uint8_t *from = cursor_skip(c, 1);
	return from ? *from : 0;
}

static inline uint16_t cursor_u16(struct cursor *c)
{
	const uint8_t *from = cursor_skip(c, 2);
	return from ? load_u16(from, c->swap) : 0;
}

static inline uint32_t cursor_u32(struct cursor *c)
{
	const uint8_t *from = cursor_skip(c, 4);
	return from ? load_u32(from, c->swap) : 0;
}

static inline uint64_t cursor_u64(struct cursor *c)
{
	const uint8_t *from = cursor_skip(c, 8);
	return from ? load_u64(from, c->swap) : 0;
}

// An unsigned number of up to 8 bytes.
static inline uint64_t cursor_uint(struct cursor *c, size_t size)
{
	if (size == 8)
		return cursor_u64(c);
	if (size == 4)
		return cursor_u32(c);
	const uint8_t *from = cursor_skip(c, size);
	bool big_endian = c->swap != HOST_IS_BIG_ENDIAN;
	uint64_t value = 0;
	for (size_t i = 0; from && i < size; i++)
		value = value << 8 | from[big_endian ? i : size - 1 - i];
	return value;
}

static inline uint64_t cursor_leb(struct cursor *c, bool is_signed)
{
	uint64_t value = 0;
	for (uint64_t shift = 0; c->at < c->end;) {
		uint8_t byte = *c->at++;
		if (shift < 64)
			value |= (uint64_t)(byte & 0x7f) << shift;
		shift += 7;
		if (byte < 0x80)
			return is_signed && shift < 64 && (byte & 0x40) ? value | ~0ull << shift
									: value;
	}
	cursor_fail(c);
	return 0;
}

static inline uint64_t cursor_uleb(struct cursor *c)
{
	return LIKELY(c->at < c->end && *c->at < 0x80) ? *c->at++ : cursor_leb(c, false);
}

static inline int64_t cursor_sleb(struct cursor *c)
{
	return (int64_t)cursor_leb(c, true);
}

// A string that ends in NUL within the data; "" and an overrun otherwise.
static inline const char *cursor_string(struct cursor *c)
{
	const uint8_t *nul = memchr(c->at, 0, cursor_left(c));
	if (!nul) {
		cursor_fail(c);
		return "";
	}
	return (const char *)cursor_skip(c, nul + 1 - c->at);
}

// The string at OFFSET of a string section, or NULL.
static inline const char *bytes_string_at(struct bytes section, uint64_t offset)
{
	if (offset >= section.size)
		return NULL;
	const uint8_t *string = section.data + offset;
	bool ends = !section.data[section.size - 1] || memchr(string, 0, section.size - offset);
	return ends ? (const char *)string : NULL;
}
