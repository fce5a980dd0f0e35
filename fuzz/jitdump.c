// A JIT's jitdump file.
#include "symbolize/jitdump.h"
#include "fuzz.h"

static struct pm_error *read_all(struct bytes file)
{
	AUTO(jitdump_deinit) struct jitdump dump = {0};
	TRY(jitdump_read(&dump, "input", file, &(struct tsc_conversion){10, 333, 7}, NULL));
	vec_each(entry, &dump.by_time) {
		const struct symbol *code = &dump.loads.symbols.at[entry->id];
		if (code->start == code->end)
			continue;
		// Once code is loaded, something holds its first byte.
		uint32_t found = jitdump_find(&dump, code->start, entry->key);
		if (found == NO_ID || dump.loads.symbols.at[found].start > code->start ||
		    dump.loads.symbols.at[found].end <= code->start)
			abort();
	}
	return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	pm_error_free(read_all((struct bytes){data, size}));
	return 0;
}
