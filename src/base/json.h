// Writes JSON, and keeps track of the commas. KEY is NULL for an array's item or the top value.
#pragma once

#include "base/writer.h"

struct json {
	struct writer *out;
	bool needs_comma;
};

// Begins a value that the caller writes to json->out itself.
void json_key(struct json *json, const char *key);

// BRACKET is one of { [ } ].
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);

// Ends a top value and its line.
void json_end_line(struct json *json);

void json_literal(struct json *json, const char *key, const char *literal);
void json_bool(struct json *json, const char *key, bool value);
void json_uint(struct json *json, const char *key, uint64_t value);
void json_int(struct json *json, const char *key, int64_t value);
void json_real(struct json *json, const char *key, double value); // null unless finite
void json_address(struct json *json, const char *key, uint64_t address);
void json_text(struct json *json, const char *key, struct text text);
void json_string(struct json *json, const char *key, const char *string); // null for NULL

// Null unless the value is KNOWN.
void json_optional_uint(struct json *json, const char *key, bool known, uint64_t value);

// Any bytes, as a string.
void json_base64(struct json *json, const char *key, struct text bytes);
