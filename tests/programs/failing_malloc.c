// Preloaded, this makes allocation number $FAIL_AT fail, counting from 1. It reports how many
// there were if that is 0.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

static long made, fail_at;

__attribute__((constructor)) static void begin(void)
{
	fail_at = atol(getenv("FAIL_AT"));
	made = 0;
}

__attribute__((destructor)) static void end(void)
{
	if (!fail_at)
		fprintf(stderr, "allocations: %ld\n", made);
}

static int fails(void)
{
	if (__atomic_add_fetch(&made, 1, __ATOMIC_RELAXED) != fail_at)
		return 0;
	errno = ENOMEM;
	return 1;
}

void *malloc(size_t size)
{
	return fails() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
	return fails() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *block, size_t size)
{
	return fails() ? NULL : __libc_realloc(block, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
	return fails() ? NULL : __libc_memalign(alignment, size);
}
