#include "output/firefox/columns.h"

void column_write(struct json *json, const char *key, const void *rows, size_t count,
		  size_t row_size, size_t offset)
{
	json_open(json, key, '[');
	for (size_t i = 0; i < count; i++) {
		int64_t cell;
		memcpy(&cell, (const char *)rows + i * row_size + offset, sizeof(cell));
		if (cell == NULL_CELL)
			json_literal(json, NULL, "null");
		else
			json_int(json, NULL, cell);
	}
	json_close(json, ']');
}

void column_repeat(struct json *json, const char *key, const char *literal, size_t count)
{
	json_open(json, key, '[');
	while (count--)
		json_literal(json, NULL, literal);
	json_close(json, ']');
}

void columns_close(struct json *json, size_t count)
{
	json_uint(json, "length", count);
	json_close(json, '}');
}
