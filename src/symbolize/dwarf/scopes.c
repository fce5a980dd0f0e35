#include "symbolize/dwarf/scopes.h"

#include <dwarf.h>

#include "base/bounds.h"
#include "symbolize/dwarf/ranges.h"

struct builder {
	struct scope_index *index;
	struct dwarf_unit *unit;
	const struct elf_file *elf;
	const struct symbol *at_zero;
	id_vec enclosing;	      // the scope around each open list of children, or NO_ID
	dwarf_range_vec entry_ranges; // of the current entry
	id_range_vec ranges;
	bool is_in_first_function;
};

static void builder_deinit(struct builder *builder)
{
	vec_free(&builder->enclosing);
	vec_free(&builder->entry_ranges);
	vec_free(&builder->ranges);
}

static bool is_symbol_of(struct text symbol, const char *name)
{
	// gcc gives static C++ functions no linkage name.
	if (text_starts_with(symbol, "_Z"))
		return text_find(symbol, name);
	return text_take_prefix(&symbol, name) && (!symbol.length || symbol.at[0] == '.');
}

// Of all the functions that claim address 0, the live one has the name and size of the symbol.
static struct pm_error *check_first_function(struct builder *builder, uint64_t entry_offset)
{
	const struct symbol *symbol = builder->at_zero;
	builder->is_in_first_function = false;
	if (!symbol || builder->index->at_zero.end)
		return NULL;
	uint64_t end = 0;
	vec_each(range, &builder->entry_ranges) {
		if (!range->start && (range->end == symbol->end || !(symbol->rank & RANK_SIZED)))
			end = range->end;
	}
	struct dwarf_function function = {0};
	if (end)
		TRY(dwarf_describe_function(builder->unit, entry_offset, &function));
	if (function.name && is_symbol_of(text_of(symbol->name), function.name)) {
		builder->index->at_zero = (struct first_function){end, function.line};
		builder->is_in_first_function = true;
	}
	return NULL;
}

// Gives the new scope, or NO_ID for a function that was discarded.
static struct pm_error *add_scope(struct builder *builder, const struct dwarf_entry *entry,
				  struct scope scope, uint32_t *ret)
{
	uint32_t id = builder->index->scopes.count;
	size_t ranges_before = builder->ranges.count;
	TRY_ALLOC(id < NO_ID && dwarf_entry_ranges(builder->unit, entry, &builder->entry_ranges));
	if (!scope.depth)
		TRY(check_first_function(builder, scope.entry_offset));
	vec_each(range, &builder->entry_ranges) {
		bool is_live = (!range->is_from_zero || builder->is_in_first_function) &&
			       elf_file_is_code(builder->elf, range->start);
		if (is_live)
			TRY_ALLOC(vec_push(&builder->ranges,
					   (struct id_range){range->start, range->end, id}));
	}
	*ret = scope.depth || builder->ranges.count > ranges_before ? id : NO_ID;
	TRY_ALLOC(*ret == NO_ID || vec_push(&builder->index->scopes, scope));
	return NULL;
}

// Reads or skips the entry at OFFSET, and replaces *SCOPE with the scope of its children.
static struct pm_error *visit(struct builder *builder, const struct abbreviation *abbreviation,
			      uint64_t offset, struct cursor *c, uint32_t *scope)
{
	struct scope added = {offset, NO_ID};
	bool is_wanted = false;
	if (abbreviation->tag == DW_TAG_subprogram) {
		is_wanted = abbreviation->has_addresses;
		builder->index->has_functions |= is_wanted;
		*scope = NO_ID;
	} else if (abbreviation->tag == DW_TAG_inlined_subroutine && *scope != NO_ID) {
		added.caller = *scope;
		added.depth = builder->index->scopes.at[*scope].depth + 1;
		is_wanted = added.depth < LIMIT_INLINE_DEPTH;
	}
	if (!is_wanted) {
		dwarf_entry_skip(builder->unit, abbreviation, c);
		return NULL;
	}
	struct dwarf_entry entry;
	dwarf_entry_read(builder->unit, abbreviation, c, &entry);
	added.call_file = dwarf_entry_has(&entry, FIELD_CALL_FILE)
				  ? dwarf_entry_number(&entry, FIELD_CALL_FILE)
				  : NO_ID;
	added.call_line = dwarf_entry_number(&entry, FIELD_CALL_LINE);
	return add_scope(builder, &entry, added, scope);
}

// Functions lie inside namespaces, classes and other functions, so every entry is visited.
struct pm_error *scope_index_build(struct scope_index *index, struct dwarf_unit *unit,
				   const struct elf_file *elf, const struct symbol *at_zero)
{
	AUTO(builder_deinit) struct builder builder = {index, unit, elf, at_zero};
	struct cursor c = dwarf_unit_cursor(unit, unit->root_offset);
	uint32_t current = NO_ID;
	while (cursor_left(&c)) {
		uint64_t offset = unit->end - cursor_left(&c);
		const struct abbreviation *abbreviation = dwarf_entry_start(unit, &c);
		if (!abbreviation) {
			id_vec *enclosing = &builder.enclosing;
			current = enclosing->count ? enclosing->at[--enclosing->count] : NO_ID;
			continue;
		}
		uint32_t inner = current;
		TRY(visit(&builder, abbreviation, offset, &c, &inner));
		if (abbreviation->has_children) {
			TRY_ALLOC(vec_push(&builder.enclosing, current));
			current = inner;
		}
	}
	if (c.overrun)
		unit->file->is_damaged = true;
	// A scope comes after its caller, so the innermost has the highest id.
	TRY_ALLOC(range_map_build(&index->map, &builder.ranges));
	return NULL;
}

void scope_index_deinit(struct scope_index *index)
{
	vec_free(&index->scopes);
	range_map_deinit(&index->map);
}
