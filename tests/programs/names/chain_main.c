#include "chain.h"

static volatile unsigned rounds = 100000, sink;

INLINED void step(void)
{
	sink = heavy(rounds);
	sink = light(rounds);
}

int main(void)
{
	for (int i = 0; i < 100; i++)
		step();
	return (int)(spin(1) - 2);
}
