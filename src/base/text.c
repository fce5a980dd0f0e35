#include "base/text.h"

struct text text_take_last_word(struct text *rest)
{
	const char *at = text_end(*rest);
	while (at > rest->at && is_blank(at[-1]))
		at--;
	const char *end = at;
	while (at > rest->at && !is_blank(at[-1]))
		at--;
	*rest = text_between(rest->at, at);
	return text_between(at, end);
}

struct text text_take_until(struct text *rest, char separator)
{
	const char *found = memchr(rest->at, separator, rest->length);
	struct text taken = found ? text_between(rest->at, found) : *rest;
	*rest = text_after(*rest, taken.length + (found != NULL));
	return taken;
}

struct text text_base_name(struct text path)
{
	const char *slash = memrchr(path.at, '/', path.length);
	return slash ? text_between(slash + 1, text_end(path)) : path;
}

bool text_to_decimal(struct text text, uint64_t *ret)
{
	uint64_t value = 0;
	for (size_t i = 0; i < text.length; i++) {
		if (!is_digit(text.at[i]) || __builtin_mul_overflow(value, 10, &value) ||
		    __builtin_add_overflow(value, text.at[i] - '0', &value))
			return false;
	}
	*ret = value;
	return text.length > 0;
}

bool text_to_hex(struct text text, uint64_t *ret)
{
	uint64_t value = 0;
	int digits = 0;
	for (size_t i = 0; i < text.length; i++) {
		int digit = hex_value(text.at[i]);
		digits |= digit;
		value = value << 4 | (digit & 15);
	}
	*ret = value;
	return digits >= 0 && text.length > 0 && text.length <= 16;
}

bool text_to_address(struct text text, uint64_t *ret)
{
	if (!text_take_prefix(&text, "0x"))
		text_take_prefix(&text, "0X");
	return text_to_hex(text, ret);
}

bool text_to_time(struct text seconds, uint64_t *nanoseconds)
{
	struct text fraction = seconds;
	struct text whole = text_take_until(&fraction, '.');
	uint64_t value = 0;
	if (whole.length ? !text_to_decimal(whole, &value) : !fraction.length)
		return false;
	for (size_t i = 0; i < MAX(fraction.length, 9); i++) {
		int digit = i < fraction.length ? fraction.at[i] - '0' : 0;
		if (digit < 0 || digit > 9)
			return false;
		if (i < 9 && (__builtin_mul_overflow(value, 10, &value) ||
			      __builtin_add_overflow(value, digit, &value)))
			return false;
	}
	*nanoseconds = value;
	return true;
}

size_t text_utf8_length(struct text text)
{
	const uint8_t *at = (const uint8_t *)text.at;
	if (at[0] < 0x80)
		return 1;
	size_t length = at[0] >= 0xf0 ? 4 : at[0] >= 0xe0 ? 3 : 2;
	if (at[0] < 0xc2 || at[0] > 0xf4 || length > text.length)
		return 0;
	// The second byte's range rules out overlong forms, surrogates and values past U+10FFFF.
	uint8_t low = at[0] == 0xe0 ? 0xa0 : at[0] == 0xf0 ? 0x90 : 0x80;
	uint8_t high = at[0] == 0xed ? 0x9f : at[0] == 0xf4 ? 0x8f : 0xbf;
	if (at[1] < low || at[1] > high)
		return 0;
	for (size_t i = 2; i < length; i++) {
		if ((at[i] & 0xc0) != 0x80)
			return 0;
	}
	return length;
}
