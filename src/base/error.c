#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

static const struct pm_error no_memory = {PM_ERROR_NO_MEMORY, ENOMEM, "out of memory"};

struct pm_error *error_no_memory(void)
{
	return (struct pm_error *)&no_memory;
}

__attribute__((format(printf, 3, 0))) static struct pm_error *
error_create(enum pm_error_code code, int system_code, const char *format, va_list arguments)
{
	char *text;
	if (vasprintf(&text, format, arguments) < 0)
		return error_no_memory();
	char buffer[128];
	const char *cause = system_code ? strerror_r(system_code, buffer, sizeof(buffer)) : "";
	size_t size = strlen(text) + strlen(cause) + sizeof(": ");
	struct pm_error *error = malloc(sizeof(*error) + size);
	if (error) {
		char *message = (char *)(error + 1);
		snprintf(message, size, "%s%s%s", text, system_code ? ": " : "", cause);
		*error = (struct pm_error){code, system_code, message};
	}
	free(text);
	return error ? error : error_no_memory();
}

struct pm_error *error_new(enum pm_error_code code, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	struct pm_error *error = error_create(code, 0, format, arguments);
	va_end(arguments);
	return error;
}

struct pm_error *error_system(const char *format, ...)
{
	int cause = errno;
	va_list arguments;
	va_start(arguments, format);
	struct pm_error *error = error_create(
		cause == ENOMEM ? PM_ERROR_NO_MEMORY : PM_ERROR_SYSTEM, cause, format, arguments);
	va_end(arguments);
	return error;
}

enum pm_error_code pm_error_get_code(const struct pm_error *error)
{
	return error->code;
}

const char *pm_error_get_message(const struct pm_error *error)
{
	return error->message;
}

void pm_error_free(struct pm_error *error)
{
	if (error != &no_memory)
		free(error);
}

const char *pm_version(void)
{
	return PROFMILL_VERSION;
}
