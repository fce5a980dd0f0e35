// The lines of `perf script`, whichever fields -F chose:
//
//	[COMM] [[PID/]TID] [[CPU]] [TIME:] [PERIOD] [EVENT:] [ADDRESS [SYMBOL[+OFFSET]] [(MODULE)]]
//	<tab>ADDRESS [SYMBOL[+OFFSET]] [(MODULE)]
#pragma once

#include "base/text.h"

enum {
	LONGEST_COMM = 15
};

enum script_field {
	SCRIPT_TID = 1,
	SCRIPT_CPU = 2,
	SCRIPT_TIME = 4,
	SCRIPT_PERIOD = 8,
	SCRIPT_EVENT = 16,
	SCRIPT_FRAME = 32,
};

struct script_header {
	unsigned fields;
	struct text comm, event;
	int32_t pid, tid, cpu; // or -1
	uint64_t time, period;
	struct text rest; // the frame, with SCRIPT_FRAME
};

struct script_frame {
	uint64_t address, offset;
	bool has_offset;
	struct text name, module; // either may be empty
};

// A thread's name can hold anything, so this takes the split that explains the most fields.
bool script_header_parse(struct text line, struct script_header *ret);

bool script_frame_parse(struct text line, struct script_frame *ret);
