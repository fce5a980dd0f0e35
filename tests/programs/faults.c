// Spends a quarter of its time in each of three faults, and the rest in healthy code. It goes by
// the CPU clock, so the shares hold on any machine. With LIBRARY, this is the library.
#include <time.h>

#define KEPT __attribute__((noinline, noipa))

void in_library(long steps);
void without_cfi(long steps);

#ifdef LIBRARY
void in_library(long steps)
{
	for (volatile long i = 0; i < steps; i++)
		;
}
#else
__asm__(".text\n.globl without_cfi\n.type without_cfi, @function\nwithout_cfi:\n"
	"push %rbp; xor %ebp, %ebp; sub $64, %rsp\n"
	"movq $1, (%rsp)\n1: dec %rdi; jnz 1b\n"
	"add $64, %rsp; pop %rbp; ret\n.size without_cfi, . - without_cfi");

KEPT static void healthy(long steps)
{
	for (volatile long i = 0; i < steps; i++)
		;
}

KEPT static void large_frame(long steps)
{
	volatile char frame[20000];
	for (unsigned i = 0; i < sizeof(frame); i += 1000)
		frame[i] = 0;
	healthy(steps);
	frame[1] = frame[0];
}

int main(int argc, char **argv)
{
	void (*const parts[])(long) = {healthy, large_frame, in_library, without_cfi};
	for (int part = 0; part < (argc > 1 ? 1 : 4); part++) {
		for (clock_t end = clock() + CLOCKS_PER_SEC / 4; clock() < end;)
			parts[part](1000000);
	}
	return 0;
}
#endif
