// Firmware for several QEMU boards. It spends 60%, 30% and 10% of its time in three functions.
// Returns are slow under emulation, so the loops are long enough to outweigh them.
#define KEPT __attribute__((noinline, used))

volatile unsigned sink, rounds;

KEPT void leaf(unsigned steps)
{
	unsigned value = sink;
	while (steps--)
		value = (value ^ value >> 3) + steps;
	sink = value;
}

static inline __attribute__((always_inline)) void inlined(unsigned steps)
{
	leaf(steps);
	sink++;
}

KEPT void sixty(void)
{
	inlined(60000);
}

KEPT void thirty(void)
{
	volatile char buffer[600];
	buffer[sink & 511] = 1;
	leaf(30000);
	sink += buffer[0];
}

KEPT void ten(unsigned depth)
{
	if (depth)
		ten(depth - 1);
	else
		leaf(10000);
	sink++;
}

KEPT void other_core(void)
{
	for (;;)
		inlined(1000);
}

KEPT int main(void)
{
	for (;; rounds++) {
#if defined(__ARM_FP) && defined(__thumb__)
		static volatile float scale = 1.5f;
		scale *= 1.0001f;
#endif
		sixty();
		thirty();
		ten(3);
	}
}
