// Hash tables. Both use open addressing, never remove single entries, and are empty when all zeros.
#pragma once

#include "base/macros.h"

uint64_t hash_bytes(const void *data, size_t size, uint64_t seed);

struct hash128 {
	uint64_t low, high;
};

// Wide enough to stand for the bytes themselves.
struct hash128 hash_bytes_wide(const void *data, size_t size, uint64_t seed);

static inline uint64_t hash_pair(uint64_t a, uint64_t b)
{
	__uint128_t product = (__uint128_t)(a ^ 0x9e3779b97f4a7c15) * (b ^ 0xd1b54a32d192ed03);
	return ((uint64_t)product ^ (uint64_t)(product >> 64)) * 0xff51afd7ed558ccd;
}

struct index_slot {
	uint32_t tag, id;
};

// An index over rows that live elsewhere. It keeps ids and the top half of their hashes, so the
// caller compares the candidates:
//
//	struct probe probe = index_probe(&index, hash);
//	for (uint32_t id; (id = index_next(&index, &probe)) != NO_ID;)
//		if (same(rows[id], wanted))
//			return id;
//	index_add(&index, &probe, new_id);
struct index {
	struct index_slot *slots;
	size_t count, capacity; // the capacity is 0 or a power of two
};

struct probe {
	uint32_t tag;
	size_t slot;
};

static inline struct probe index_probe(const struct index *index, uint64_t hash)
{
	// The top bits pick the slot, so that growing reads and writes both tables in order.
	uint32_t tag = hash >> 32;
	return (struct probe){tag, (uint64_t)tag * index->capacity >> 32};
}

static inline void index_prefetch(const struct index *index, uint64_t hash)
{
	if (index->slots)
		__builtin_prefetch(&index->slots[index_probe(index, hash).slot]);
}

static inline uint32_t index_next(const struct index *index, struct probe *probe)
{
	while (LIKELY(index->slots)) {
		struct index_slot slot = index->slots[probe->slot];
		if (slot.id == NO_ID)
			break;
		probe->slot = (probe->slot + 1) & (index->capacity - 1);
		if (slot.tag == probe->tag)
			return slot.id;
	}
	return NO_ID;
}

// Makes room for COUNT ids in all.
MUST_CHECK bool index_reserve(struct index *index, size_t count);
MUST_CHECK bool index_grow_and_add(struct index *index, uint32_t tag, uint32_t id);

// Follows an index_next that gave NO_ID.
MUST_CHECK static inline bool index_add(struct index *index, const struct probe *probe, size_t id)
{
	if (UNLIKELY(id >= NO_ID))
		return false;
	if (UNLIKELY(index->count >= index->capacity / 8 * 5))
		return index_grow_and_add(index, probe->tag, id);
	index->slots[probe->slot] = (struct index_slot){probe->tag, id};
	index->count++;
	return true;
}

void index_deinit(struct index *index);

struct __attribute__((packed, aligned(4))) id_map_slot {
	uint64_t key;
	uint32_t id;
};

// A map from 64-bit keys to ids.
struct id_map {
	struct id_map_slot *slots;
	size_t count, capacity;
};

static inline struct id_map_slot *id_map_slot(const struct id_map *map, uint64_t key)
{
	size_t at = (hash_pair(key, 0) >> 32) * map->capacity >> 32;
	while (map->slots[at].key != key && map->slots[at].id != NO_ID)
		at = (at + 1) & (map->capacity - 1);
	return &map->slots[at];
}

// NO_ID if KEY is absent.
static inline uint32_t id_map_get(const struct id_map *map, uint64_t key)
{
	return map->slots ? id_map_slot(map, key)->id : NO_ID;
}

// Adds or replaces. ID must not be NO_ID.
MUST_CHECK bool id_map_set(struct id_map *map, uint64_t key, uint32_t id);

void id_map_deinit(struct id_map *map);

static inline uint64_t id_pair(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}
