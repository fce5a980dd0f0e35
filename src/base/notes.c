#include "base/notes.h"

#include <stdarg.h>
#include <stdio.h>

__attribute__((format(printf, 3, 0))) static void
deliver(const struct notes *notes, enum note_level level, const char *format, va_list arguments)
{
	// On the stack, so that a warning still gets out when memory is short.
	char message[4096];
	if (!notes || !notes->listen)
		return;
	vsnprintf(message, sizeof(message), format, arguments);
	notes->listen(notes->listener, level, message);
}

void note_remark(const struct notes *notes, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	deliver(notes, NOTE_REMARK, format, arguments);
	va_end(arguments);
}

void note_warning(const struct notes *notes, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	deliver(notes, NOTE_WARNING, format, arguments);
	va_end(arguments);
}
