// nm and kallsyms text, and the spelling of the names in it.
#include "fuzz.h"
#include "symbolize/spelling.h"
#include "symbolize/symbol_text.h"

static struct pm_error *spell_all(struct symbol_table *table)
{
	AUTO(writer_deinit) struct writer spelled = {0};
	for (size_t i = 0; i < table->symbols.count; i++) {
		const struct symbol *symbol;
		TRY(symbol_table_find(table, table->symbols.at[i].start, &symbol));
		for (unsigned flags = 0; symbol && flags <= SPELL_VERBATIM; flags++) {
			spelled.size = 0;
			write_spelling(&spelled, text_of(symbol->name), flags);
		}
	}
	return NULL;
}

static struct pm_error *read_all(struct bytes text, const char *reference_symbol)
{
	struct input input = {.name = "input", .window = text, .ended = true};
	AUTO(symbol_listing_deinit) struct symbol_listing listing = {0};
	TRY(symbol_listing_read(&listing, &input, reference_symbol));
	vec_each(table, &listing.modules)
		TRY(spell_all(table));
	return spell_all(&listing.main);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	pm_error_free(read_all((struct bytes){data, size}, size % 2 ? "_text" : NULL));
	return 0;
}
