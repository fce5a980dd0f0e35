// The backtrace records of Harvey and early Akaros: a 16-byte header, then addresses, leaf first.
#pragma once

#include "base/input.h"

enum {
	HARVEY_HEADER_SIZE = 16,
	HARVEY_VERSION = 1,
	HARVEY_MARKER = 0xee,
};

struct harvey_record {
	uint8_t count, unused;
	uint16_t core, type;
	uint8_t version, marker;
	uint64_t time;
	uint64_t addresses[UINT8_MAX];
};

struct harvey_reader {
	struct input *input; // borrowed
	uint64_t records;
	struct harvey_record record;
};

// Sets FOUND to false at the end. Damage is PM_ERROR_BAD_DATA, and says where it is.
struct pm_error *harvey_reader_next(struct harvey_reader *reader, bool *found);
