#include "base/hash.h"

#include <assert.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/memory.h"

enum {
	SMALLEST_TABLE = 16
};

uint64_t hash_bytes(const void *data, size_t size, uint64_t seed)
{
	return XXH3_64bits_withSeed(data, size, seed);
}

struct hash128 hash_bytes_wide(const void *data, size_t size, uint64_t seed)
{
	// Seeding XXH3 makes it derive a new secret for each long input, so mix the seed in after.
	XXH128_hash_t hash = XXH3_128bits(data, size);
	return (struct hash128){hash.low64 ^ seed * 0x9e3779b97f4a7c15,
				hash.high64 ^ hash_pair(seed, hash.low64)};
}

static void index_place(struct index *index, struct index_slot entry)
{
	size_t at = index_probe(index, (uint64_t)entry.tag << 32).slot;
	while (index->slots[at].id != NO_ID)
		at = (at + 1) & (index->capacity - 1);
	index->slots[at] = entry;
	index->count++;
}

bool index_reserve(struct index *index, size_t count)
{
	struct index larger = {.capacity = MAX(index->capacity, SMALLEST_TABLE)};
	while (larger.capacity / 8 * 5 < count && larger.capacity <= UINT32_MAX)
		larger.capacity *= 2;
	if (larger.capacity == index->capacity)
		return true;
	if (larger.capacity > UINT32_MAX)
		return false;
	larger.slots = table_create(larger.capacity, sizeof(*larger.slots), 0xff);
	if (!larger.slots)
		return false;
	for (size_t i = 0; i < index->capacity; i++) {
		if (index->slots[i].id != NO_ID)
			index_place(&larger, index->slots[i]);
	}
	free(index->slots);
	*index = larger;
	return true;
}

bool index_grow_and_add(struct index *index, uint32_t tag, uint32_t id)
{
	if (!index_reserve(index, index->count + 1))
		return false;
	index_place(index, (struct index_slot){tag, id});
	return true;
}

void index_deinit(struct index *index)
{
	free(index->slots);
	*index = (struct index){0};
}

static bool id_map_grow(struct id_map *map)
{
	struct id_map larger = {NULL, map->count, MAX(map->capacity * 2, SMALLEST_TABLE)};
	if (larger.capacity > UINT32_MAX)
		return false;
	larger.slots = table_create(larger.capacity, sizeof(*larger.slots), 0xff);
	if (!larger.slots)
		return false;
	for (size_t i = 0; i < map->capacity; i++) {
		if (map->slots[i].id != NO_ID)
			*id_map_slot(&larger, map->slots[i].key) = map->slots[i];
	}
	free(map->slots);
	*map = larger;
	return true;
}

bool id_map_set(struct id_map *map, uint64_t key, uint32_t id)
{
	assert(id != NO_ID);
	if (map->count >= map->capacity / 2 && !id_map_grow(map))
		return false;
	struct id_map_slot *slot = id_map_slot(map, key);
	map->count += slot->id == NO_ID;
	*slot = (struct id_map_slot){key, id};
	return true;
}

void id_map_deinit(struct id_map *map)
{
	free(map->slots);
	*map = (struct id_map){0};
}
