// Errors and version. A function that can fail returns NULL, or an error that the caller frees.
#ifndef PROFMILL_ERROR_H
#define PROFMILL_ERROR_H

#include <stdbool.h>

#define PM_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

enum pm_error_code {
	PM_ERROR_NO_MEMORY = 1,
	PM_ERROR_SYSTEM = 2,	  // the system refused: a missing file, a full disk
	PM_ERROR_BAD_DATA = 3,	  // the input is foreign or damaged
	PM_ERROR_UNSUPPORTED = 4, // the input is sound but lacks what the job needs
	PM_ERROR_ARGUMENT = 5,	  // the caller asked for something invalid
};

struct pm_error;

PM_API enum pm_error_code pm_error_get_code(const struct pm_error *error);

// Names the file, the place and the cause. Valid until the error is freed.
PM_API const char *pm_error_get_message(const struct pm_error *error);

// Accepts NULL.
PM_API void pm_error_free(struct pm_error *error);

// Hears what the library has to say. A warning means that the result is incomplete. It is called
// on the thread that called the library.
typedef void pm_note_fn(void *context, bool is_warning, const char *message);

// The library's version, such as "0.1.0".
PM_API const char *pm_version(void);

#ifdef __cplusplus
}
#endif

#endif
