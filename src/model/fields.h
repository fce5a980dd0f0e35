// Describes something once, as named values, and writes it as JSON or as text for people.
// `info` and `events` are made of these. KEY is NULL for an item of a list.
#pragma once

#include "base/json.h"

enum fields_style {
	FIELDS_JSON,
	FIELDS_LINE,  // key=value, all on one line
	FIELDS_BLOCK, // a line for each top-level value, and for each object of a top-level list
};

struct fields {
	enum fields_style style;
	struct json json;
	unsigned depth;
	bool has_value; // at this depth, so the next needs a separator
	bool in_rows;	// FIELDS_BLOCK: the open list has objects, each on its own line
};

static inline struct fields fields_for(struct writer *out, enum fields_style style)
{
	return (struct fields){.style = style, .json = {out}};
}

// BRACKET is one of { [ } ]. Closing the outermost object ends its line.
void fields_open(struct fields *fields, const char *key, char bracket);
void fields_close(struct fields *fields, char bracket);

void field_uint(struct fields *fields, const char *key, uint64_t value);
void field_int(struct fields *fields, const char *key, int64_t value);
void field_bool(struct fields *fields, const char *key, bool value);
void field_address(struct fields *fields, const char *key, uint64_t value);
void field_text(struct fields *fields, const char *key, struct text value);

// A key whose value is not known: null in JSON, left out of text.
void field_null(struct fields *fields, const char *key);

// Null for NULL.
void field_string(struct fields *fields, const char *key, const char *value);
