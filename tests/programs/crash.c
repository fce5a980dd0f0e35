// Crashes in one thread while another waits.
#include <pthread.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

static volatile int *volatile nowhere, is_waiting;

static inline __attribute__((always_inline)) void store(void)
{
	*nowhere = 1; // the crash
}

KEPT void fail(int depth)
{
	if (depth)
		fail(depth - 1);
	else
		store();
	is_waiting++;
}

KEPT void *wait_for_ever(void *unused)
{
	for (;;)
		is_waiting = 1;
}

int main(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, wait_for_ever, NULL);
	while (!is_waiting)
		usleep(1000);
	fail(2);
	return is_waiting;
}
