// Pieces of text that need no NUL at their end, and the numbers in them.
#pragma once

#include "base/macros.h"

struct text {
	const char *at;
	size_t length;
};

// For printf's "%.*s".
#define TEXT_ARG(text) (int)(text).length, (text).at

static inline struct text text_of(const char *string)
{
	return (struct text){string, strlen(string)};
}

static inline struct text text_between(const char *start, const char *end)
{
	return (struct text){start, end - start};
}

// The text in a field of SIZE bytes, up to its first NUL.
static inline struct text text_in_field(const void *field, size_t size)
{
	return size ? (struct text){field, strnlen(field, size)} : text_of("");
}

static inline const char *text_end(struct text text)
{
	return text.at + text.length;
}

static inline struct text text_after(struct text text, size_t skipped)
{
	return (struct text){text.at + skipped, text.length - skipped};
}

static inline bool text_equal(struct text a, struct text b)
{
	return a.length == b.length && (!a.length || memcmp(a.at, b.at, a.length) == 0);
}

static inline bool text_is(struct text text, const char *string)
{
	return text_equal(text, text_of(string));
}

static inline bool text_starts_with(struct text text, const char *prefix)
{
	size_t length = strlen(prefix);
	return text.length >= length && memcmp(text.at, prefix, length) == 0;
}

static inline bool text_ends_with(struct text text, const char *suffix)
{
	size_t length = strlen(suffix);
	return text.length >= length && memcmp(text_end(text) - length, suffix, length) == 0;
}

// These two remove the prefix or suffix if it is there, and say whether it was.
static inline bool text_take_prefix(struct text *text, const char *prefix)
{
	bool found = text_starts_with(*text, prefix);
	if (found)
		*text = text_after(*text, strlen(prefix));
	return found;
}

static inline bool text_take_suffix(struct text *text, const char *suffix)
{
	bool found = text_ends_with(*text, suffix);
	if (found)
		text->length -= strlen(suffix);
	return found;
}

static inline const char *text_find(struct text text, const char *wanted)
{
	return text.at ? memmem(text.at, text.length, wanted, strlen(wanted)) : NULL;
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

// The value of a hex digit of either case, or -1. A table, since a branch between digits and
// letters cannot be predicted.
static inline int hex_value(char c)
{
	static const uint8_t one_more[256] = {
		['0'] = 1, 2,  3,  4,  5,  6,	       7,  8,  9,  10, ['A'] = 11,
		12,	   13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16,
	};
	return one_more[(uint8_t)c] - 1;
}

static inline struct text text_trim(struct text text)
{
	while (text.length && is_blank(text.at[0]))
		text = text_after(text, 1);
	while (text.length && is_blank(text.at[text.length - 1]))
		text.length--;
	return text;
}

// Takes the next run of non-blanks off REST. It is empty when there is none.
static inline struct text text_take_word(struct text *rest)
{
	const char *at = rest->at, *end = text_end(*rest);
	while (at < end && is_blank(*at))
		at++;
	const char *start = at;
	while (at < end && !is_blank(*at))
		at++;
	*rest = text_between(at, end);
	return text_between(start, at);
}

// The same from the other end.
struct text text_take_last_word(struct text *rest);

// Takes what precedes the next SEPARATOR, or all that is left, off REST.
struct text text_take_until(struct text *rest, char separator);

struct text text_base_name(struct text path);

// Each wants the whole text to be one number that fits.
bool text_to_decimal(struct text text, uint64_t *ret);
bool text_to_hex(struct text text, uint64_t *ret);	       // 1 to 16 digits
bool text_to_address(struct text text, uint64_t *ret);	       // the same, with or without 0x
bool text_to_time(struct text seconds, uint64_t *nanoseconds); // "12" or "12.5"

// The length of the well-formed UTF-8 sequence that TEXT starts with, or 0.
size_t text_utf8_length(struct text text);
