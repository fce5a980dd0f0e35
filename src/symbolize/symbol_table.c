#include "symbolize/symbol_table.h"

#include "symbolize/demangle.h"
#include "symbolize/spelling.h"

enum {
	PAGE = 4096
};

bool symbol_table_add_copy(struct symbol_table *table, struct symbol symbol, struct text name)
{
	symbol.name = arena_text(&table->names, name);
	return symbol.name && vec_push(&table->symbols, symbol);
}

static void drop_inner_labels(struct symbol_table *table)
{
	size_t kept = 0;
	uint64_t covered = 0;
	vec_each(symbol, &table->symbols) {
		if (symbol->rank & RANK_SIZED)
			covered = MAX(covered, symbol->end);
		else if (symbol->is_label && symbol->start < covered)
			continue;
		else if (symbol->start < covered)
			symbol->end = MIN(symbol->end, covered);
		table->symbols.at[kept++] = *symbol;
	}
	table->symbols.count = kept;
}

// The index after the last alias of the symbol at FIRST.
static size_t aliases_end(const struct symbol_table *table, size_t first)
{
	size_t end = first + 1;
	while (end < table->symbols.count &&
	       table->symbols.at[end].start == table->symbols.at[first].start)
		end++;
	return end;
}

// Where the code that these aliases name ends; 0 if they name none.
static uint64_t extent(const struct symbol_table *table, size_t first, size_t end)
{
	uint64_t sized = 0, sizeless = 0;
	for (const struct symbol *s = table->symbols.at + first; s < table->symbols.at + end; s++) {
		if (s->name && (s->rank & RANK_SIZED))
			sized = MAX(sized, s->end);
		else if (s->name)
			sizeless = MAX(sizeless, s->end);
	}
	if (sized)
		return sized;
	if (end < table->symbols.count)
		return MIN(sizeless, table->symbols.at[end].start);
	// Nothing says where the last symbol of a listing ends, so it gets only a page or two.
	uint64_t start = table->symbols.at[first].start;
	return sizeless == symbol_default_end(start) ? saturating_add(start | (PAGE - 1), PAGE + 1)
						     : sizeless;
}

bool symbol_table_finish(struct symbol_table *table)
{
	AUTO_VEC id_range_vec ranges = {0};
	if (table->symbols.count >= NO_ID || !vec_sort_by_key(&table->symbols) ||
	    !vec_reserve(&ranges, table->symbols.count))
		return false;
	drop_inner_labels(table);
	for (size_t first = 0, end; first < table->symbols.count; first = end) {
		end = aliases_end(table, first);
		struct symbol *symbol = &table->symbols.at[first];
		symbol->end = extent(table, first, end);
		ranges.at[ranges.count++] = (struct id_range){symbol->start, symbol->end, first};
	}
	return range_map_build(&table->map, &ranges);
}

bool symbol_table_finish_log(struct symbol_table *table)
{
	AUTO_VEC id_range_vec ranges = {0};
	if (table->symbols.count >= NO_ID || !vec_reserve(&ranges, table->symbols.count))
		return false;
	vec_each(symbol, &table->symbols) {
		symbol->is_settled = true;
		ranges.at[ranges.count] =
			(struct id_range){symbol->start, symbol->end, ranges.count};
		ranges.count++;
	}
	return range_map_build(&table->map, &ranges);
}

// Among aliases of one rank, the name with the fewest leading underscores is the public one, and
// after that the longest says most. These are perf's preferences, so both tools show one name.
static uint64_t appeal(const struct symbol *symbol, struct writer *scratch)
{
	struct text name = text_of(symbol->name), bare = symbol_without_version(name);
	size_t version_length = name.length - bare.length;
	scratch->size = 0;
	if (write_demangled(scratch, bare))
		bare = writer_text(scratch);
	size_t underscores = 0;
	while (underscores < MIN(bare.length, UINT8_MAX) && bare.at[underscores] == '_')
		underscores++;
	return (uint64_t)(UINT8_MAX - underscores) << 32 | (uint32_t)(bare.length + version_length);
}

// Puts the best alias first. This demangles, so it waits until an address needs it.
static struct pm_error *settle(struct symbol_table *table, size_t first)
{
	AUTO(writer_deinit) struct writer scratch = {0};
	struct symbol *symbols = table->symbols.at, *best = &symbols[first];
	size_t end = aliases_end(table, first);
	uint64_t best_score = 0;
	for (size_t i = first; i < end && end - first > 1; i++) {
		if (!symbols[i].name)
			continue;
		bool by_order = table->prefers_last_alias && !(symbols[i].rank & RANK_SIZED);
		uint64_t score = (uint64_t)(symbols[i].rank + 1) << 40 |
				 (by_order ? i : appeal(&symbols[i], &scratch));
		if (score > best_score) {
			best = &symbols[i];
			best_score = score;
		}
	}
	struct symbol chosen = *best;
	chosen.end = symbols[first].end;
	chosen.is_settled = true;
	*best = symbols[first];
	symbols[first] = chosen;
	return scratch.failure ? error_no_memory() : NULL;
}

struct pm_error *symbol_table_find(struct symbol_table *table, uint64_t address,
				   const struct symbol **ret)
{
	uint32_t index = range_map_find(&table->map, address);
	*ret = index == NO_ID ? NULL : &table->symbols.at[index];
	return *ret && !(*ret)->is_settled ? settle(table, index) : NULL;
}

void symbol_table_deinit(struct symbol_table *table)
{
	vec_free(&table->symbols);
	range_map_deinit(&table->map);
	arena_deinit(&table->names);
	*table = (struct symbol_table){0};
}
