// The one way to read text. It hides the differences between editors and systems: a byte-order
// mark, LF, CRLF or CR line ends, and a last line that has no end.
#pragma once

#include "base/input.h"
#include "base/text.h"

struct line_reader {
	struct input *input; // borrowed
	uint64_t number;     // of the line last read, from 1
	uint64_t rejected;
	char terminator;   // 0 until the first line is read
	bool unterminated; // the line last read had no end, so it may be cut short
};

// Gives a line without its end, valid until the next call. At the end of input, ret->at is NULL.
// A line over LIMIT_LINE_BYTES is rejected and skipped.
struct pm_error *lines_next(struct line_reader *lines, struct text *ret);

// Warns that the line last read is being skipped. After the first few, it only counts.
void lines_reject(struct line_reader *lines, const char *format, ...) PRINTF(2);

// For format detection: takes the next line off HEAD, the first bytes of an input.
struct text lines_take_from_head(struct text *head);
