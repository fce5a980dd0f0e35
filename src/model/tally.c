#include "model/summary.h"

static bool absorb(struct tally_entry *entry, const struct tally_entry *key)
{
	if (entry->stack != key->stack || entry->thread != key->thread || entry->cpu != key->cpu ||
	    entry->kind != key->kind || entry->end != key->end)
		return false;
	entry->count = saturating_add(entry->count, key->count);
	entry->period = saturating_add(entry->period, key->period);
	return true;
}

static bool enter(struct tally *tally, struct tally_entry key)
{
	uint32_t *first = &tally->first_of_stack.at[key.stack];
	if (*first == NO_ID) {
		*first = tally->entries.count;
		return vec_push(&tally->entries, key);
	}
	if (absorb(&tally->entries.at[*first], &key))
		return true;
	uint64_t hash = hash_pair(id_pair(key.stack, key.thread), id_pair(key.cpu, key.kind));
	struct probe probe = index_probe(&tally->index, hash);
	for (uint32_t id; (id = index_next(&tally->index, &probe)) != NO_ID;) {
		if (absorb(&tally->entries.at[id], &key))
			return true;
	}
	return vec_push(&tally->entries, key) &&
	       index_add(&tally->index, &probe, tally->entries.count - 1);
}

bool tally_flush(struct tally *tally)
{
	size_t count = tally->pending_count;
	tally->pending_count = 0;
	for (size_t i = 0; i < count; i++) {
		uint32_t first = tally->first_of_stack.at[tally->pending[i].stack];
		if (first != NO_ID)
			__builtin_prefetch(&tally->entries.at[first]);
	}
	for (size_t i = 0; i < count; i++) {
		if (!enter(tally, tally->pending[i]))
			return false;
	}
	return true;
}

bool tally_add(struct tally *tally, struct tally_entry key)
{
	if (!vec_extend(&tally->first_of_stack, (size_t)key.stack + 1, 0xff))
		return false;
	__builtin_prefetch(&tally->first_of_stack.at[key.stack]);
	tally->pending[tally->pending_count++] = key;
	return tally->pending_count < TALLY_BATCH || tally_flush(tally);
}

void tally_deinit(struct tally *tally)
{
	vec_free(&tally->entries);
	vec_free(&tally->first_of_stack);
	index_deinit(&tally->index);
}

uint64_t summary_common_divisor(const struct summary *summary)
{
	uint64_t divisor = 0;
	summary_each(entry, summary) {
		for (uint64_t rest = summary_weight(summary, entry); rest && divisor != 1;) {
			uint64_t remainder = divisor % rest;
			divisor = rest;
			rest = remainder;
		}
	}
	return MAX(divisor, 1);
}
