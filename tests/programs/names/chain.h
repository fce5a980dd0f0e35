// A program whose profile is known: three quarters under heavy, one under light.
#pragma once

#define INLINED static inline __attribute__((always_inline))
#define CALLED __attribute__((noinline))

INLINED unsigned spin(unsigned rounds)
{
	unsigned value = rounds;
	// On one line, so that every instruction of the loop has the same one.
	// clang-format off
	do { value = value * value + 1; __asm__ volatile("" : "+r"(value)); } while (--rounds);
	// clang-format on
	return value;
}

unsigned heavy(unsigned rounds);
unsigned light(unsigned rounds);
