// The profiler's tables are objects of equally long arrays.
#pragma once

#include "base/json.h"

// A cell that is written as null.
#define NULL_CELL INT64_MIN

// The member at OFFSET, an int64_t, of each of COUNT rows of ROW_SIZE bytes.
void column_write(struct json *json, const char *key, const void *rows, size_t count,
		  size_t row_size, size_t offset);

#define COLUMN(json, key, table, member) \
	column_write(json, key, (table)->at, (table)->count, sizeof(*(table)->at), \
		     offsetof(__typeof__(*(table)->at), member))

void column_repeat(struct json *json, const char *key, const char *literal, size_t count);

// For long columns, between json_open and json_close: a row number, or null for NO_ID.
static inline void column_put_row(struct json *json, uint32_t row)
{
	char *to = writer_reserve(json->out, 16);
	if (!to)
		return;
	*to = ',';
	to += json->needs_comma;
	json->needs_comma = true;
	writer_commit(json->out,
		      row == NO_ID ? mempcpy(to, "null", 4) : put_decimal(to, row, 0, ' '));
}

// Ends a table.
void columns_close(struct json *json, size_t count);
