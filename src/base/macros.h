// The few macros that every file uses.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define MUST_CHECK __attribute__((warn_unused_result))
#define CONTAINER_OF(pointer, type, member) ((type *)(((char *)(pointer)) - offsetof(type, member)))

// Ids index tables. Functions that add a row return NO_ID when memory runs out.
#define NO_ID UINT32_MAX

// Scope guards. AUTO(f) calls f(&variable) on the way out, and suits structs held by value.
#define AUTO(deinit) __attribute__((cleanup(deinit)))

// For pointers: DEFINE_GUARD(thing_destroy, struct thing) allows OWNED(thing_destroy).
#define DEFINE_GUARD(destroy, type) \
	static inline void destroy##_guard(type **owner) \
	{ \
		if (*owner) \
			destroy(*owner); \
	}
#define OWNED(destroy) AUTO(destroy##_guard)

static inline void free_guard(void *owner)
{
	void *pointer;
	memcpy(&pointer, owner, sizeof(pointer));
	free(pointer);
}
#define AUTO_FREE AUTO(free_guard)

// Moves ownership out of a guarded pointer.
#define TAKE(pointer) \
	({ \
		__auto_type taken_ = (pointer); \
		(pointer) = NULL; \
		taken_; \
	})

static inline uint64_t saturating_add(uint64_t a, uint64_t b)
{
	return a + b < a ? UINT64_MAX : a + b;
}

// PART as a share of WHOLE, from 0 to 100. A share of nothing is 0.
static inline double percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}
