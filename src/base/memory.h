// Allocation of tables that may be large. Release them with free().
#pragma once

#include "base/macros.h"

// Like reallocarray, but a large block asks for huge pages: on a short run, faulting in a table
// 4 kB at a time costs more than filling it.
void *table_resize(void *table, size_t count, size_t item_size);

// COUNT items with every byte set to FILL: 0, or 0xff for a table of NO_ID.
void *table_create(size_t count, size_t item_size, int fill);
