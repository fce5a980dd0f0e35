// Spends much of its time in a signal handler, on a realigned stack, and behind a PLT stub.
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>

static volatile long sink, ticks;

__attribute__((noinline)) static void handler(int number)
{
	for (int i = 0; i < 2000000; i++)
		sink += number;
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
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, 8000}, {0, 8000}}, NULL);
	while (ticks < 60)
		realigned(argc * 16);
	return 0;
}
