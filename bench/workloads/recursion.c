// Recursion along pseudo-random paths, so that a recording holds very many distinct call chains.
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

enum {
	DEPTH = 19,
	LEAF_STEPS = 1500,
};

static volatile uint64_t sink;

static void step(uint64_t path, int depth);

__attribute__((noinline)) static void leaf(uint64_t value)
{
	for (int i = 0; i < LEAF_STEPS; i++)
		value = value * 6364136223846793005 + 1442695040888963407;
	sink = value;
}

__attribute__((noinline)) static void left(uint64_t path, int depth)
{
	step(path, depth);
	sink += 1;
}

__attribute__((noinline)) static void right(uint64_t path, int depth)
{
	step(path, depth);
	sink += 2;
}

__attribute__((always_inline)) static inline void step(uint64_t path, int depth)
{
	if (!depth)
		leaf(path);
	else
		(path & 1 ? left : right)(path >> 1, depth - 1);
}

// Arguments: the seconds of CPU time to run for, and the depth.
int main(int argc, char **argv)
{
	double seconds = argc > 1 ? atof(argv[1]) : 1;
	int depth = argc > 2 ? atoi(argv[2]) : DEPTH;
	for (uint64_t state = 1; (double)clock() / CLOCKS_PER_SEC < seconds;) {
		for (int i = 0; i < 1000; i++) {
			state = state * 6364136223846793005 + 1442695040888963407;
			step(state >> 24, depth);
		}
	}
	return 0;
}
