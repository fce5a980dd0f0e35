#include "base/memory.h"

#include <sys/mman.h>

enum {
	HUGE_PAGE = 2 << 20,
	// From here on realloc moves pages instead of bytes, which matters more than faults.
	REMAP_FROM = 128 << 20,
};

void *table_resize(void *table, size_t kept, size_t count, size_t item_size)
{
	size_t size;
	if (__builtin_mul_overflow(count, item_size, &size) || size > PTRDIFF_MAX)
		return NULL;
	if (size < HUGE_PAGE / 2 || (table && size >= REMAP_FROM))
		return realloc(table, MAX(size, 1));
	size = (size + HUGE_PAGE - 1) & ~(size_t)(HUGE_PAGE - 1);
	void *larger = aligned_alloc(HUGE_PAGE, size);
	if (!larger)
		return NULL;
	madvise(larger, size, MADV_HUGEPAGE);
	if (kept)
		memcpy(larger, table, kept);
	free(table);
	return larger;
}

void *table_create(size_t count, size_t item_size, int fill)
{
	void *table = table_resize(NULL, 0, count, item_size);
	return table ? memset(table, fill, count * item_size) : NULL;
}
