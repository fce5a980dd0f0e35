// The libraries, and the tables of functions, frames and stacks that all threads share.
#pragma once

#include "base/json.h"
#include "model/summary.h"

void firefox_write_categories(struct json *json);

// Fills ROW_OF_STACK with each stack's row, or NO_ID for an empty or unused one.
struct pm_error *firefox_write_tables(struct json *json, const struct summary *summary,
				      id_vec *row_of_stack);
