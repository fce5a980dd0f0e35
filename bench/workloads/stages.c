// Five stages of different cost. The argument is the work of `transform`, in percent.
#include <stdlib.h>

static volatile unsigned long sink;

#define STAGE(name, multiplier) \
	__attribute__((noinline)) static void name(unsigned long steps) \
	{ \
		volatile unsigned long first = sink; /* gives it a frame */ \
		unsigned long value = first; \
		while (steps--) \
			value = (value ^ value >> 7) * multiplier + steps; \
		sink = value + (value ? 0 : rand()); \
	}

STAGE(load, 2654435761u)
STAGE(parse, 2246822519u)
STAGE(transform, 3266489917u)
STAGE(validate, 668265263u)
STAGE(store, 374761393u)

__attribute__((noinline)) static void process(unsigned long percent)
{
	transform(250 * percent);
	validate(15000);
}

int main(int argc, char **argv)
{
	for (int round = 0; round < 1200; round++) {
		load(10000);
		parse(30000);
		process(atol(argv[1]));
		store(20000);
	}
	return 0;
}
