#include "symbolize/symbol_text.h"

#include "symbolize/elf_symbols.h"

static bool is_type(struct text word)
{
	return word.length == 1 && !is_digit(word.at[0]);
}

enum symbol_line_kind symbol_line_parse(struct text line, struct symbol_line *ret)
{
	*ret = (struct symbol_line){0};
	struct text rest = line, first = text_take_word(&rest), word = text_take_word(&rest);
	bool has_address = text_to_address(first, &ret->address);
	if (has_address && !is_type(word) && text_to_address(word, &ret->size))
		word = text_take_word(&rest);
	rest = text_trim(rest);
	if (!has_address || !is_type(word) || !rest.length) {
		bool is_undefined =
			text_is(first, "U") || text_is(first, "w") || text_is(first, "v");
		return !first.length || is_undefined || text_ends_with(line, ":")
			       ? SYMBOL_LINE_OTHER
			       : SYMBOL_LINE_BAD;
	}
	ret->type = word.at[0];
	// After a tab comes kallsyms's module, or the source line that `nm -l` adds.
	ret->name = text_take_until(&rest, '\t');
	if (text_take_prefix(&rest, "["))
		ret->module = text_take_until(&rest, ']');
	return SYMBOL_LINE_ENTRY;
}

struct pm_error *symbol_lines_next(struct line_reader *lines, struct symbol_line *ret)
{
	for (;;) {
		struct text line;
		TRY(lines_next(lines, &line));
		if (!line.at) {
			*ret = (struct symbol_line){0};
			return NULL;
		}
		enum symbol_line_kind kind = symbol_line_parse(line, ret);
		if (kind == SYMBOL_LINE_ENTRY)
			return NULL;
		if (kind == SYMBOL_LINE_BAD)
			lines_reject(lines, "not an address, a type and a name");
	}
}

static bool names_code(const struct symbol_line *entry)
{
	char type = entry->type | 0x20;
	if (type != 't' && type != 'w' && type != 'i')
		return false;
	return !text_is(entry->name, "_etext") && !text_is(entry->name, "_einittext") &&
	       !text_is(entry->name, "etext") && !text_is(entry->name, "__etext");
}

static uint8_t rank_of(const struct symbol_line *entry)
{
	return (entry->size ? RANK_SIZED : 0) | ((entry->type | 0x20) == 'w' ? 0 : RANK_NOT_WEAK) |
	       (entry->type == 'T' ? RANK_GLOBAL : 0);
}

static bool add_entry(struct symbol_table *table, const struct symbol_line *entry)
{
	// The values of absolute and debugging symbols are not places in the code.
	if (strchr("AaNU?-", entry->type) || is_assembler_symbol(entry->name))
		return true;
	struct symbol symbol = {entry->address, symbol_default_end(entry->address)};
	if (!names_code(entry))
		return vec_push(&table->symbols, symbol);
	if (entry->size)
		symbol.end = saturating_add(entry->address, entry->size);
	if (entry->size || !table->prefers_last_alias)
		symbol.rank = rank_of(entry);
	return symbol_table_add_copy(table, symbol, entry->name);
}

static struct symbol_table *table_for(struct symbol_listing *listing, struct text module)
{
	if (!module.length)
		return &listing->main;
	uint32_t id = string_table_intern(&listing->module_names, module);
	if (id == NO_ID || !vec_extend(&listing->modules, (size_t)id + 1, 0))
		return NULL;
	listing->modules.at[id].prefers_last_alias = true;
	return &listing->modules.at[id];
}

struct pm_error *symbol_listing_read(struct symbol_listing *listing, struct input *input,
				     const char *reference_symbol)
{
	struct line_reader lines = {input};
	struct text reference = text_of(reference_symbol ?: "");
	listing->main.prefers_last_alias = reference_symbol;
	for (;;) {
		struct symbol_line entry;
		TRY(symbol_lines_next(&lines, &entry));
		if (!entry.name.at)
			break;
		struct symbol_table *table = table_for(listing, entry.module);
		TRY_ALLOC(table && add_entry(table, &entry));
		listing->has_addresses |= entry.address != 0;
		if (table == &listing->main && text_equal(entry.name, reference))
			listing->reference_address = entry.address;
	}
	TRY_ALLOC(symbol_table_finish(&listing->main));
	vec_each(table, &listing->modules)
		TRY_ALLOC(symbol_table_finish(table));
	return NULL;
}

struct symbol_table *symbol_listing_module(struct symbol_listing *listing, struct text name)
{
	uint32_t id = string_table_find(&listing->module_names, name);
	return id < listing->modules.count ? &listing->modules.at[id] : NULL;
}

void symbol_listing_deinit(struct symbol_listing *listing)
{
	symbol_table_deinit(&listing->main);
	vec_each(table, &listing->modules)
		symbol_table_deinit(table);
	vec_free(&listing->modules);
	string_table_deinit(&listing->module_names);
	*listing = (struct symbol_listing){0};
}
