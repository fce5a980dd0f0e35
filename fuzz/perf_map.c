// A JIT's perf map.
#include "symbolize/perf_map.h"
#include "fuzz.h"

static struct pm_error *read_all(struct bytes text)
{
	struct input input = {.name = "input", .window = text, .ended = true};
	AUTO(symbol_table_deinit) struct symbol_table table = {0};
	TRY(perf_map_read(&input, &table));
	vec_each(entry, &table.symbols) {
		const struct symbol *found;
		TRY(symbol_table_find(&table, entry->start, &found));
		// An entry can lose its first byte only to a later one.
		if (entry->start < entry->end && (!found || found < entry))
			abort();
	}
	return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	pm_error_free(read_all((struct bytes){data, size}));
	return 0;
}
