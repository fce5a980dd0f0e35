// All that goes to standard error: errors, warnings, notes and progress.
#pragma once

#include "base/error.h"
#include "base/notes.h"

struct console {
	bool quiet, strict;
	bool has_warned;
	bool shows_progress, progress_is_on_screen;
	double next_progress; // in seconds of the monotonic clock
};

// For struct notes and struct job_options, with a console as the listener.
void console_listen(void *listener, enum note_level level, const char *message);
void console_progress(void *listener, double done, uint64_t samples);

// One line on standard error, unless quiet.
void console_say(struct console *console, const char *format, ...) PRINTF(2);

// Prints and frees ERROR, which may be NULL, and gives the status that the command ends with.
int console_finish(struct console *console, struct pm_error *error);

void console_clear_progress(struct console *console);

// Whether standard output is a terminal that wants colour.
bool console_wants_colour(void);

// The width of standard output, or 0 if that is no terminal.
size_t console_columns(void);
