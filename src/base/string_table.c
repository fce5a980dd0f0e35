#include "base/string_table.h"

static uint32_t search(const struct string_table *table, struct text text, struct probe *probe)
{
	*probe = index_probe(&table->index, hash_bytes(text.at, text.length, 0));
	for (uint32_t id; (id = index_next(&table->index, probe)) != NO_ID;) {
		if (text_equal(table->texts.at[id], text))
			return id;
	}
	return NO_ID;
}

uint32_t string_table_find(const struct string_table *table, struct text text)
{
	struct probe probe;
	return search(table, text, &probe);
}

uint32_t string_table_intern(struct string_table *table, struct text text)
{
	struct probe probe;
	uint32_t id = search(table, text, &probe);
	if (id != NO_ID)
		return id;
	text.at = arena_text(&table->storage, text);
	if (!text.at || !vec_push(&table->texts, text))
		return NO_ID;
	id = table->texts.count - 1;
	return index_add(&table->index, &probe, id) ? id : NO_ID;
}

void string_table_deinit(struct string_table *table)
{
	vec_free(&table->texts);
	index_deinit(&table->index);
	arena_deinit(&table->storage);
}
