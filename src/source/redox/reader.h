// The text that Redox's `profiled` writes, a sample a line, in hex:
//
//	layout 1:  CPU IP TSC [RETURN ...]
//	layout 2:  CONTEXT CPU TSC [IP [RETURN ...]]
#pragma once

#include "base/lines.h"

struct redox_reader {
	struct line_reader lines;
	int layout; // 0 until a line has shown it

	// The sample last read.
	struct text context; // empty in layout 1
	uint32_t cpu;
	uint64_t tsc;
	u64_vec addresses; // innermost first
};

// Skips bad lines with a warning. Sets FOUND to false at the end.
struct pm_error *redox_reader_next(struct redox_reader *reader, bool *found);
void redox_reader_deinit(struct redox_reader *reader);

// The layout that LINE is in, or 0 if it could be no sample.
int redox_layout_of(struct text line);

static inline bool redox_is_user(const struct redox_reader *reader, uint64_t address)
{
	return reader->layout == 2 && !(address >> 63);
}
