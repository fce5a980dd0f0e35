// Spends much of its time in a signal handler, on a realigned stack, and behind a PLT stub.
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>

static volatile unsigned long sink;
static volatile long ticks;

__attribute__((noinline)) static void handler(int number)
{
	// A chain of multiplications costs about the same on any CPU.
	unsigned long value = sink;
	for (int i = 0; i < 3000000; i++)
		value = (value ^ value >> 7) * 2654435761u + number;
	sink = value;
	ticks++;
}

__attribute__((noinline)) static void realigned(int size)
{
	volatile char aligned[64] __attribute__((aligned(64)));
	volatile char *more = alloca(size);
	for (int i = 0; i < 1000; i++)
		aligned[i % 64] = more[0] = (char)rand();
	sink += aligned[0];
}

int main(int argc, char **argv)
{
	signal(SIGVTALRM, handler);
	for (long round = 0; round < 60; round++) {
		setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {0, 1000}}, NULL);
		while (ticks == round)
			realigned(argc * 16);
	}
	return 0;
}
