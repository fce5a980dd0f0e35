#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>

struct arena_chunk {
	struct arena_chunk *previous;
	uint64_t data[];
};

void *arena_alloc(struct arena *arena, size_t size)
{
	if (size > PTRDIFF_MAX / 2)
		return NULL;
	size = (size + 7) & ~(size_t)7;
	if (size > arena->left || !arena->next) {
		size_t usual = MIN(arena->total + 1024, 512 << 10);
		size_t room = MAX(size, usual);
		struct arena_chunk *chunk = malloc(sizeof(*chunk) + room);
		if (!chunk)
			return NULL;
		chunk->previous = arena->chunks;
		*arena = (struct arena){chunk, (char *)chunk->data, room, arena->total + room};
	}
	arena->next += size;
	arena->left -= size;
	return arena->next - size;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
	void *copy = arena_alloc(arena, size);
	return copy && size ? memcpy(copy, data, size) : copy;
}

char *arena_text(struct arena *arena, struct text text)
{
	char *copy = arena_alloc(arena, text.length + 1);
	if (!copy)
		return NULL;
	if (text.length)
		memcpy(copy, text.at, text.length);
	copy[text.length] = 0;
	return copy;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text;
	int length = vasprintf(&text, format, arguments);
	va_end(arguments);
	if (length < 0)
		return NULL;
	char *copy = arena_text(arena, (struct text){text, length});
	free(text);
	return copy;
}

void arena_deinit(struct arena *arena)
{
	for (struct arena_chunk *chunk = arena->chunks, *previous; chunk; chunk = previous) {
		previous = chunk->previous;
		free(chunk);
	}
	*arena = (struct arena){0};
}
