// Memory that is handed out in pieces, never moves, and is released together. All zeros is empty.
#pragma once

#include "base/text.h"

struct arena {
	struct arena_chunk *chunks;
	char *next;
	size_t left, total;
};

// Each gives NULL when memory runs out. Blocks are aligned to 8 bytes.
void *arena_alloc(struct arena *arena, size_t size);
void *arena_copy(struct arena *arena, const void *data, size_t size);
char *arena_text(struct arena *arena, struct text text); // with a NUL added
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF(2);

void arena_deinit(struct arena *arena);
