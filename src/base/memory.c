#include "base/memory.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
	HUGE_PAGE = 2 << 20,
	MALLOC_OVERHEAD = 64, // at most
};

static size_t in_huge_pages(size_t size)
{
	return (size + HUGE_PAGE - 1) & ~(size_t)(HUGE_PAGE - 1);
}

void *table_resize(void *table, size_t count, size_t item_size)
{
	size_t size;
	if (__builtin_mul_overflow(count, item_size, &size) || size > PTRDIFF_MAX)
		return NULL;
	if (size < HUGE_PAGE)
		return realloc(table, MAX(size, 1));
	// The kernel aligns a mapping of whole huge pages, and realloc can then move it without
	// copying.
	size = in_huge_pages(size + MALLOC_OVERHEAD) - MALLOC_OVERHEAD;
	char *resized = realloc(table, size);
	size_t slack = (uintptr_t)resized % getpagesize();
	if (resized)
		madvise(resized - slack, size + slack, MADV_HUGEPAGE);
	return resized;
}

void *table_create(size_t count, size_t item_size, int fill)
{
	size_t size;
	if (__builtin_mul_overflow(count, item_size, &size) || size > PTRDIFF_MAX)
		return NULL;
	bool is_large = size >= HUGE_PAGE / 2;
	void *table =
		is_large ? aligned_alloc(HUGE_PAGE, in_huge_pages(size)) : malloc(MAX(size, 1));
	if (table && is_large)
		madvise(table, in_huge_pages(size), MADV_HUGEPAGE);
	return table ? memset(table, fill, size) : NULL;
}
