// Linked at address 0, where the linker also leaves the debug info of all that it discards.
#define INLINED static inline __attribute__((always_inline))

volatile unsigned port;

INLINED void dead_step(unsigned value)
{
	port = value + port;
}

INLINED void live_step(unsigned value)
{
	port = value + port;
}

void later(void);

// It has the size of the live function, so only its name tells them apart.
void dead_twin(void)
{
	dead_step(1);
	later();
}

__attribute__((section(".text.first"))) void start(void)
{
	live_step(1);
	later();
}

__attribute__((noinline)) void later(void)
{
	live_step(2);
}

// It reaches over both live functions.
void dead_giant(void)
{
#pragma GCC unroll 40
	for (unsigned i = 0; i < 40; i++)
		dead_step(i);
}
