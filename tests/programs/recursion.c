// Recursion 30 deep on frames of 1 kB, working at every level. With an argument, two callers of
// equal frame size take random turns over it, and each does its work in a function of its own.
#include <stdlib.h>

#define KEPT __attribute__((noinline, noipa))

static volatile unsigned long sink;

KEPT void work_of_left(void)
{
	for (int i = 0; i < 20000; i++)
		sink++;
}

KEPT void work_of_right(void)
{
	for (int i = 0; i < 20000; i++)
		sink--;
}

KEPT void descend(int depth, void (*work)(void))
{
	volatile char frame[1000];
	frame[0] = (char)depth;
	work();
	if (depth > 1)
		descend(depth - 1, work);
	sink += frame[0];
}

KEPT void left(void)
{
	descend(30, work_of_left);
	sink++;
}

KEPT void right(void)
{
	descend(30, work_of_right);
	sink++;
}

int main(int argc, char **argv)
{
	for (int round = 0; round < 1000; round++) {
		if (argc > 1 && rand() % 2)
			right();
		else
			left();
	}
	return 0;
}
