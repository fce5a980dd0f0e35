// What the library has to say while a job goes on. It never prints: the owner of the job listens.
#pragma once

#include "base/macros.h"

enum note_level {
	NOTE_REMARK,  // worth knowing; nothing is wrong
	NOTE_WARNING, // the result is incomplete, and --strict fails
};

struct notes {
	void (*listen)(void *listener, enum note_level level, const char *message); // may be NULL
	void *listener;
};

void note_remark(const struct notes *notes, const char *format, ...) PRINTF(2);
void note_warning(const struct notes *notes, const char *format, ...) PRINTF(2);
