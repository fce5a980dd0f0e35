#include "base/sort.h"

#include "base/memory.h"

enum {
	DIGIT_BITS = 11,
	DIGITS = 1 << DIGIT_BITS,
	FEW_ITEMS = 48,
	LARGEST_SMALL_ITEM = 64,
};

static inline void copy_item(void *to, const void *from, size_t size)
{
	// Sizes known at compile time become plain moves.
	if (size == 16)
		memcpy(to, from, 16);
	else if (size == 24)
		memcpy(to, from, 24);
	else
		memcpy(to, from, size);
}

static void insertion_sort(char *items, size_t count, size_t size)
{
	for (size_t i = 1; i < count; i++) {
		char held[LARGEST_SMALL_ITEM];
		copy_item(held, items + i * size, size);
		size_t place = i;
		for (; place && key_at(items, size, place - 1) > key_at(held, size, 0); place--)
			copy_item(items + place * size, items + (place - 1) * size, size);
		copy_item(items + place * size, held, size);
	}
}

static void sort_by_digit(char *to, const char *from, size_t count, size_t size, unsigned shift)
{
	size_t starts[DIGITS] = {0};
	for (size_t i = 0; i < count; i++)
		starts[key_at(from, size, i) >> shift & (DIGITS - 1)]++;
	for (size_t digit = 0, sum = 0; digit < DIGITS; digit++) {
		sum += starts[digit];
		starts[digit] = sum - starts[digit];
	}
	for (size_t i = 0; i < count; i++) {
		size_t place = starts[key_at(from, size, i) >> shift & (DIGITS - 1)]++;
		copy_item(to + place * size, from + i * size, size);
	}
}

bool sort_by_key(void *items, size_t count, size_t item_size)
{
	if (count <= FEW_ITEMS && item_size <= LARGEST_SMALL_ITEM) {
		insertion_sort(items, count, item_size);
		return true;
	}
	uint64_t varying = 0;
	bool sorted = true;
	for (size_t i = 1; i < count; i++) {
		uint64_t previous = key_at(items, item_size, i - 1);
		varying |= previous ^ key_at(items, item_size, i);
		sorted &= previous <= key_at(items, item_size, i);
	}
	if (sorted)
		return true;
	AUTO_FREE char *spare = table_resize(NULL, count, item_size);
	if (!spare)
		return false;
	char *from = items, *to = spare;
	while (varying) {
		unsigned shift = __builtin_ctzll(varying);
		sort_by_digit(to, from, count, item_size, shift);
		varying &= ~((uint64_t)(DIGITS - 1) << shift);
		char *filled = to;
		to = from;
		from = filled;
	}
	if (from != items)
		memcpy(items, from, count * item_size);
	return true;
}
