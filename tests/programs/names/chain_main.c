#include "chain.h"

static volatile unsigned rounds = 2500000, sink;

INLINED void step(void)
{
	sink = heavy(rounds);
	sink = light(rounds);
}

int main(void)
{
	for (int i = 0; i < 4; i++) // short steps could beat with the sampling
		step();
	return (int)(spin(1) - 2);
}
