// A short run through calls, a library, recursion and a large frame, for stepping under QEMU.
#include <stdlib.h>

#define KEPT __attribute__((noinline, noipa))

static volatile int sink;

KEPT static int compare(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

KEPT void nest(int depth)
{
	volatile char frame[600];
	int numbers[] = {2, 1};
	frame[0] = (char)depth;
	if (depth)
		nest(depth - 1);
	else
		qsort(numbers, 2, sizeof(int), compare);
	sink += frame[0];
}

int main(void)
{
	nest(1);
	return sink - 1;
}
