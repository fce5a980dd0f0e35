// Spends 60%, 30% and 10% of its time in three functions. Argument: millions of steps.
#include <stdlib.h>

#ifndef MIDDLE_SHARE
#define MIDDLE_SHARE 30
#endif

#define KEPT __attribute__((noinline))

static volatile unsigned long sink;

// The loop is one line, since CPUs differ on which of its instructions gets the samples.
static inline __attribute__((always_inline)) void spin(unsigned long steps)
{
	unsigned long value = sink;
	// clang-format off
	while (steps--) value = (value ^ value >> 7) * 2654435761u + steps; // the hot line
	// clang-format on
	sink = value;
}

KEPT void sixty(void)
{
	spin(60000);
}

KEPT void thirty(void)
{
	spin(MIDDLE_SHARE * 1000);
}

KEPT void ten(void)
{
	spin(10000);
}

KEPT void work(void)
{
	sixty();
	thirty();
	ten();
	sink++;
}

int main(int argc, char **argv)
{
	for (long rounds = 10 * (argc > 1 ? atol(argv[1]) : 200); rounds--;)
		work();
	return 0;
}
