// Errors are values: NULL is success, anything else carries a message and has one owner.
#pragma once

#include <profmill/error.h>

#include "base/macros.h"

struct pm_error {
	enum pm_error_code code;
	int system_code; // errno, for PM_ERROR_SYSTEM
	const char *message;
};

#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

NEVER_NULL struct pm_error *error_new(enum pm_error_code code, const char *format, ...) PRINTF(2);

// Appends ": " and the text of errno.
NEVER_NULL struct pm_error *error_system(const char *format, ...) PRINTF(1);

// Allocates nothing. Freeing it is allowed and does nothing.
NEVER_NULL struct pm_error *error_no_memory(void);

DEFINE_GUARD(pm_error_free, struct pm_error)

// Returns the error of CALL, if it has one, from the calling function.
#define TRY(call) \
	do { \
		struct pm_error *failure_ = (call); \
		if (UNLIKELY(failure_)) \
			return failure_; \
	} while (0)

// The same for a call that gives false or NULL when memory runs out.
#define TRY_ALLOC(call) \
	do { \
		if (UNLIKELY(!(call))) \
			return error_no_memory(); \
	} while (0)

// The same for a call that gives NO_ID when memory runs out.
#define TRY_ID(call) TRY_ALLOC((call) != NO_ID)
