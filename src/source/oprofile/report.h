// The table that `opreport --details` or `opreport --symbols` prints. Its heading says which
// columns there are; long values shift them, so rows are split at blanks.
#pragma once

#include "base/arena.h"
#include "base/lines.h"

// What one `samples` column counts: an event, a CPU, a process or a thread.
struct report_class {
	uint32_t event;
	int32_t cpu, pid, tid; // or -1
};

// These last until the next symbol row.
struct report_symbol {
	struct text image, application, name; // the application is empty if there is no such column
	uint64_t address;
	bool is_anonymous; // memory without a file, whose details are offsets from `low`
	bool is_sandbox;   // such memory in Native Client's loader
	uint64_t low;
};

enum report_row_kind {
	REPORT_END,
	REPORT_SYMBOL,
	REPORT_DETAIL, // an address within the last symbol
};

struct report_reader {
	struct line_reader lines;
	string_vec events;
	VEC(struct report_class) classes;
	bool has_addresses, is_accumulated, has_lines, has_images, has_applications;

	// The row last read.
	enum report_row_kind kind;
	struct report_symbol symbol;
	uint64_t address;
	u64_vec counts; // by class
	struct text file;
	uint32_t line;

	bool has_symbol;
	VEC(char) symbol_line;
	struct arena storage;
};

bool report_is_heading(struct text line);

// Reads up to the heading. Set lines.input, and leave the rest zero.
struct pm_error *report_reader_begin(struct report_reader *reader);

// Skips bad rows with a warning.
struct pm_error *report_reader_next(struct report_reader *reader);

void report_reader_deinit(struct report_reader *reader);

// The row's count of the first event.
uint64_t report_count(const struct report_reader *reader);

bool report_is_loader(struct text base_name);
