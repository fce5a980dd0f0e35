#include "base/json.h"

#include <math.h>

#include "base/escape.h"

void json_key(struct json *json, const char *key)
{
	if (json->needs_comma)
		write_char(json->out, ',');
	json->needs_comma = true;
	if (key) {
		write_char(json->out, '"');
		write_string(json->out, key);
		write_string(json->out, "\":");
	}
}

void json_open(struct json *json, const char *key, char bracket)
{
	json_key(json, key);
	write_char(json->out, bracket);
	json->needs_comma = false;
}

void json_close(struct json *json, char bracket)
{
	write_char(json->out, bracket);
	json->needs_comma = true;
}

void json_end_line(struct json *json)
{
	write_char(json->out, '\n');
	json->needs_comma = false;
}

void json_literal(struct json *json, const char *key, const char *literal)
{
	json_key(json, key);
	write_string(json->out, literal);
}

void json_bool(struct json *json, const char *key, bool value)
{
	json_literal(json, key, value ? "true" : "false");
}

void json_uint(struct json *json, const char *key, uint64_t value)
{
	json_key(json, key);
	write_decimal(json->out, value);
}

void json_int(struct json *json, const char *key, int64_t value)
{
	json_key(json, key);
	write_signed(json->out, value);
}

void json_real(struct json *json, const char *key, double value)
{
	json_key(json, key);
	if (isfinite(value))
		write_format(json->out, "%.15g", value);
	else
		write_string(json->out, "null");
}

void json_address(struct json *json, const char *key, uint64_t address)
{
	json_literal(json, key, "\"0x");
	write_hex(json->out, address);
	write_char(json->out, '"');
}

void json_text(struct json *json, const char *key, struct text text)
{
	json_key(json, key);
	write_json_text(json->out, text);
}

void json_string(struct json *json, const char *key, const char *string)
{
	if (string)
		json_text(json, key, text_of(string));
	else
		json_literal(json, key, "null");
}

void json_optional_uint(struct json *json, const char *key, bool known, uint64_t value)
{
	if (known)
		json_uint(json, key, value);
	else
		json_literal(json, key, "null");
}

void json_base64(struct json *json, const char *key, struct text bytes)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	const uint8_t *from = (const uint8_t *)bytes.at;
	json_literal(json, key, "\"");
	for (size_t i = 0; i < bytes.length; i += 3) {
		size_t left = bytes.length - i;
		uint32_t bits = from[i] << 16 | (left > 1 ? from[i + 1] << 8 : 0) |
				(left > 2 ? from[i + 2] : 0);
		char group[] = {digits[bits >> 18], digits[bits >> 12 & 63],
				left > 1 ? digits[bits >> 6 & 63] : '=',
				left > 2 ? digits[bits & 63] : '='};
		write_bytes(json->out, group, sizeof(group));
	}
	write_char(json->out, '"');
}
