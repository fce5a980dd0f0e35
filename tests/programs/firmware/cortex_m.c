// Start-up for Cortex-M. With INTERRUPTS, SysTick keeps a handler busy, and an SVC nests within it.
// With PROCESS_STACK, main runs on a stack of its own.
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

extern char stack_top[];
extern volatile unsigned sink;
int main(void);
void leaf(unsigned steps);

__attribute__((noinline)) void on_call(void)
{
	leaf(80000);
	sink++;
}

__attribute__((noinline)) void on_tick(void)
{
	leaf(40000);
	__asm__ volatile("svc 0" ::: "memory");
	sink++;
}

void reset(void)
{
#ifdef __ARM_FP
	REGISTER(0xe000ed88) = 0xf << 20;
	__asm__ volatile("dsb; isb" ::: "memory");
#endif
#ifdef INTERRUPTS
	REGISTER(0xe000ed20) = 0x80u << 24; // SysTick yields to SVC
	REGISTER(0xe000e014) = 50000;
	REGISTER(0xe000e010) = 7;
#endif
#ifdef PROCESS_STACK
	__asm__ volatile("msr psp, %0; msr control, %1; isb" ::"r"(stack_top - 4096), "r"(2)
			 : "memory");
#endif
	main();
	for (;;)
		;
}

__attribute__((section(".vectors"), used)) static void *const vectors[16] = {
	stack_top,
	reset,
	[11] = on_call,
	[15] = on_tick,
};
