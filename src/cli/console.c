#include "cli/console.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "base/escape.h"
#include "cli/command.h"
#include "output/amount.h"

#define PROGRESS_AFTER_SECONDS 0.5
#define PROGRESS_EVERY_SECONDS 0.1

void console_clear_progress(struct console *console)
{
	if (console->progress_is_on_screen)
		fputs("\r\033[K", stderr);
	console->progress_is_on_screen = false;
}

// Messages quote names from the input, which must not reach the terminal as they are.
static void print_line(struct console *console, const char *prefix, const char *message)
{
	AUTO(writer_deinit) struct writer safe = {0};
	write_printable(&safe, text_of(message));
	struct text text = writer_text(&safe);
	console_clear_progress(console);
	fprintf(stderr, "profmill: %s%s\n", prefix, safe.failure ? "out of memory" : text.at);
}

void console_listen(void *listener, enum note_level level, const char *message)
{
	struct console *console = listener;
	bool is_warning = level == NOTE_WARNING;
	console->has_warned |= is_warning;
	// A warning that fails the run has to be seen.
	if (!console->quiet || (is_warning && console->strict))
		print_line(console, is_warning ? "warning: " : "note: ", message);
}

void console_say(struct console *console, const char *format, ...)
{
	char message[4096];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	if (!console->quiet)
		print_line(console, "", message);
}

void console_progress(void *listener, double done, uint64_t samples)
{
	struct console *console = listener;
	struct timespec clock;
	clock_gettime(CLOCK_MONOTONIC, &clock);
	double now = (double)clock.tv_sec + (double)clock.tv_nsec / 1e9;
	if (!console->next_progress)
		console->next_progress = now + PROGRESS_AFTER_SECONDS;
	if (!console->shows_progress || now < console->next_progress)
		return;
	console->next_progress = now + PROGRESS_EVERY_SECONDS;
	fprintf(stderr, "\rprofmill: read %s samples", amount_grouped(samples).text);
	if (done >= 0)
		fprintf(stderr, " (%.0f%%)", 100 * done);
	fputs("\033[K", stderr);
	console->progress_is_on_screen = true;
}

int console_finish(struct console *console, struct pm_error *error)
{
	console_clear_progress(console);
	if (!error)
		return console->strict && console->has_warned ? STATUS_FAILED : STATUS_DONE;
	print_line(console, "", error->message);
	int status = error->code == PM_ERROR_ARGUMENT ? STATUS_USAGE : STATUS_FAILED;
	pm_error_free(error);
	return status;
}

bool console_wants_colour(void)
{
	const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
	return isatty(STDOUT_FILENO) && !(refusal && *refusal) &&
	       !(terminal && strcmp(terminal, "dumb") == 0);
}

size_t console_columns(void)
{
	struct winsize size;
	return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}
