#include "chain.h"

INLINED unsigned triple(unsigned rounds)
{
	return spin(3 * rounds) + 1;
}

CALLED unsigned heavy(unsigned rounds)
{
	return triple(rounds) + 1;
}

CALLED unsigned light(unsigned rounds)
{
	return spin(rounds) + 1;
}
