// Interned strings: equal text gets one id, counted from 0. The text ends in NUL and never moves.
#pragma once

#include "base/arena.h"
#include "base/hash.h"
#include "base/vec.h"

struct string_table {
	VEC(struct text) texts;
	struct index index;
	struct arena storage;
};

uint32_t string_table_intern(struct string_table *table, struct text text);

// NO_ID if TEXT was never interned.
uint32_t string_table_find(const struct string_table *table, struct text text);

void string_table_deinit(struct string_table *table);
