// Numbers as people read them.
#pragma once

#include "base/macros.h"

struct amount {
	char text[32];
};

// "1,234,567"
struct amount amount_grouped(uint64_t value);

// A weight in UNIT: "1.25 s" or "310 ms" for nanoseconds, and otherwise "9,500" or "12.3 M".
struct amount amount_of(uint64_t weight, const char *unit);
