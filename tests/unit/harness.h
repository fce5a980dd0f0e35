// What the unit tests share.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/input.h"
#include "base/text.h"

static inline void assert_text(struct text text, const char *expected)
{
	AUTO_FREE char *copy = strndup(text.at ?: "", text.length);
	assert_string_equal(copy, expected);
}

static inline struct input input_over(const char *text, const struct notes *notes)
{
	return (struct input){.name = "test",
			      .window = {(const uint8_t *)text, strlen(text)},
			      .ended = true,
			      .notes = notes};
}

static inline void count_note(void *count, enum note_level level, const char *message)
{
	++*(int *)count;
}

// The same numbers on every run.
static inline uint32_t next_random(uint64_t *state, uint32_t bound)
{
	*state = *state * 6364136223846793005 + 1442695040888963407;
	return (*state >> 33) % bound;
}
