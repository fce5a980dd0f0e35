#include "base/vec.h"

#include "base/memory.h"

bool vec_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
	void *block;
	memcpy(&block, items, sizeof(block));
	size_t larger = MAX(wanted, *capacity * 2 + 4);
	block = table_resize(block, larger, item_size);
	if (!block)
		return false;
	memcpy(items, &block, sizeof(block));
	*capacity = larger;
	return true;
}
