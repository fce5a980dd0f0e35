// The text in which a JIT lists its code: "START SIZE NAME" on each line, with numbers in hex.
// It has no times, so where entries overlap the later one is taken.
#pragma once

#include "base/input.h"
#include "symbolize/symbol_table.h"

// Fills and finishes TABLE.
struct pm_error *perf_map_read(struct input *input, struct symbol_table *table);
