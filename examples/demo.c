// Something to profile: it makes up a text, counts its words and renders a fractal.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEPT __attribute__((noinline))

enum {
	WORDS = 150000,
	WORD_SIZE = 12,
	SLOTS = 1 << 18,
};

static char words[WORDS][WORD_SIZE];
static unsigned counts[SLOTS];

static inline unsigned hash_word(const char *word)
{
	unsigned hash = 2166136261;
	while (*word)
		hash = (hash ^ *word++) * 16777619;
	return hash;
}

KEPT static void make_text(void)
{
	for (int i = 0; i < WORDS; i++)
		snprintf(words[i], WORD_SIZE, "w%x", (unsigned)pow(rand() % 1000, 2));
}

KEPT static void count_words(void)
{
	for (int round = 0; round < 8; round++) {
		for (int i = 0; i < WORDS; i++)
			counts[hash_word(words[i]) % SLOTS]++;
	}
}

static int compare_words(const void *a, const void *b)
{
	return strcmp(a, b);
}

KEPT static unsigned index_text(void)
{
	make_text();
	count_words();
	qsort(words, WORDS, WORD_SIZE, compare_words);
	return counts[hash_word(words[0]) % SLOTS];
}

static inline int escape_time(double x, double y)
{
	int steps = 0;
	for (double a = 0, b = 0; steps < 200 && a * a + b * b < 4; steps++) {
		double next = a * a - b * b + x;
		b = 2 * a * b + y;
		a = next;
	}
	return steps;
}

KEPT static double shade(int steps)
{
	return sin(log1p(steps)) * exp(-steps / 100.0);
}

KEPT static double render_fractal(int size)
{
	double light = 0;
	for (int row = 0; row < size; row++) {
		for (int column = 0; column < size; column++)
			light +=
				shade(escape_time(3.0 * column / size - 2, 3.0 * row / size - 1.5));
	}
	return light;
}

int main(void)
{
	for (int round = 0; round < 12; round++)
		printf("%u %f\n", index_text(), render_fractal(500 + round));
	return 0;
}
