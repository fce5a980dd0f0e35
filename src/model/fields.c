#include "model/fields.h"

#include "base/escape.h"

enum {
	KEY_COLUMNS = 18
};

static bool is_json(const struct fields *fields)
{
	return fields->style == FIELDS_JSON;
}

// In a block, brackets show only below the level that lines and indentation make plain.
static unsigned first_bracketed_depth(const struct fields *fields)
{
	return fields->style == FIELDS_LINE ? 1 : 2 + fields->in_rows;
}

static struct writer *begin_value(struct fields *fields, const char *key)
{
	struct writer *out = fields->json.out;
	bool starts_line = fields->style == FIELDS_BLOCK && fields->depth == 1;
	if (fields->has_value)
		write_char(out, starts_line ? '\n' : ' ');
	fields->has_value = true;
	if (starts_line)
		write_format(out, "%-*s ", KEY_COLUMNS, key);
	else if (key && (fields->depth > 1 || strcmp(key, "type") != 0))
		write_format(out, "%s=", key);
	return out;
}

void fields_open(struct fields *fields, const char *key, char bracket)
{
	struct writer *out = fields->json.out;
	if (is_json(fields)) {
		json_open(&fields->json, key, bracket);
	} else if (fields->style == FIELDS_BLOCK && fields->depth == 2 && !key && bracket == '{') {
		if (fields->in_rows)
			write_format(out, "\n%*s ", KEY_COLUMNS, "");
		fields->in_rows = true;
	} else if (fields->depth) {
		begin_value(fields, key);
		if (fields->depth >= first_bracketed_depth(fields))
			write_char(out, bracket);
	}
	fields->depth++;
	fields->has_value = false;
}

void fields_close(struct fields *fields, char bracket)
{
	fields->depth--;
	if (is_json(fields))
		json_close(&fields->json, bracket);
	else if (fields->depth >= first_bracketed_depth(fields))
		write_char(fields->json.out, bracket);
	fields->in_rows &= fields->depth > 1;
	fields->has_value = fields->depth > 0;
	if (!fields->depth)
		json_end_line(&fields->json);
}

void field_uint(struct fields *fields, const char *key, uint64_t value)
{
	if (is_json(fields))
		json_uint(&fields->json, key, value);
	else
		write_decimal(begin_value(fields, key), value);
}

void field_int(struct fields *fields, const char *key, int64_t value)
{
	if (is_json(fields))
		json_int(&fields->json, key, value);
	else
		write_signed(begin_value(fields, key), value);
}

void field_bool(struct fields *fields, const char *key, bool value)
{
	if (is_json(fields))
		json_bool(&fields->json, key, value);
	else
		write_string(begin_value(fields, key), value ? "yes" : "no");
}

void field_address(struct fields *fields, const char *key, uint64_t value)
{
	if (is_json(fields)) {
		json_address(&fields->json, key, value);
		return;
	}
	write_string(begin_value(fields, key), "0x");
	write_hex(fields->json.out, value);
}

void field_text(struct fields *fields, const char *key, struct text value)
{
	if (is_json(fields)) {
		json_text(&fields->json, key, value);
		return;
	}
	bool has_own_line = fields->style == FIELDS_BLOCK && fields->depth == 1;
	const char *quote = !has_own_line && (!value.length || text_find(value, " ")) ? "\"" : "";
	struct writer *out = begin_value(fields, key);
	write_string(out, quote);
	write_printable(out, value);
	write_string(out, quote);
}

void field_null(struct fields *fields, const char *key)
{
	if (is_json(fields))
		json_literal(&fields->json, key, "null");
}

void field_string(struct fields *fields, const char *key, const char *value)
{
	if (value)
		field_text(fields, key, text_of(value));
	else
		field_null(fields, key);
}
