#include "symbolize/elf_symbols.h"

#include <elf.h>

#include "object/elf_symtab.h"

bool is_assembler_symbol(struct text name)
{
	if (text_starts_with(name, ".L") || text_starts_with(name, "$xrv"))
		return true;
	return name.length >= 2 && name.at[0] == '$' && strchr("adtx", name.at[1]) &&
	       (name.length == 2 || name.at[2] == '.');
}

static bool is_function(const struct elf_symbol *symbol)
{
	return symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC;
}

// The section that holds SYMBOL, if the symbol can name code.
static const struct elf_section *home_of(const struct elf_file *elf,
					 const struct elf_symbol *symbol)
{
	if (symbol->section == SHN_UNDEF || symbol->section >= elf->sections.count ||
	    !symbol->name[0])
		return NULL;
	const struct elf_section *section = &elf->sections.at[symbol->section];
	// Firmware runs some functions from its data section.
	if (!(section->flags & SHF_EXECINSTR))
		return is_function(symbol) && elf->type != ET_REL && (section->flags & SHF_ALLOC)
			       ? section
			       : NULL;
	if (is_function(symbol) || symbol->type == STT_OBJECT)
		return section;
	bool is_label = symbol->type == STT_NOTYPE &&
			!is_assembler_symbol(text_in_field(symbol->name, strlen("$xrv")));
	return is_label ? section : NULL;
}

static uint8_t rank_of(const struct elf_symbol *symbol)
{
	uint8_t rank = is_function(symbol) ? RANK_FUNCTION : 0;
	if (!symbol->size)
		return rank;
	return rank | RANK_SIZED | (symbol->binding == STB_WEAK ? 0 : RANK_NOT_WEAK) |
	       (symbol->binding == STB_GLOBAL ? RANK_GLOBAL : 0);
}

static struct symbol convert(const struct elf_file *elf, const struct elf_symbol *symbol,
			     const struct elf_section *section)
{
	uint64_t start = symbol->value + (elf->type == ET_REL ? section->address : 0);
	if (elf->machine == EM_ARM && is_function(symbol))
		start &= ~1ull;
	uint64_t end = symbol->size ? saturating_add(start, symbol->size)
				    : saturating_add(section->address, section->size);
	// Linker scripts attach symbols to sections that do not hold them.
	if (start < section->address)
		end = start;
	return (struct symbol){start, end, symbol->name, rank_of(symbol),
			       .is_label =
				       symbol->type == STT_NOTYPE && symbol->binding == STB_LOCAL};
}

static struct pm_error *add_symbols(struct elf_file *elf, uint32_t section_type,
				    struct symbol_table *table)
{
	AUTO_VEC elf_symbol_vec symbols = {0};
	TRY(elf_file_read_symbols(elf, section_type, &symbols));
	TRY_ALLOC(vec_reserve(&table->symbols, table->symbols.count + symbols.count));
	vec_each(symbol, &symbols) {
		const struct elf_section *section = home_of(elf, symbol);
		struct symbol converted =
			section ? convert(elf, symbol, section) : (struct symbol){0};
		if (converted.start < converted.end)
			table->symbols.at[table->symbols.count++] = converted;
	}
	return NULL;
}

// MiniDebugInfo is a compressed ELF file with just the symbols that .dynsym lacks.
static struct pm_error *add_mini_debug_info(struct elf_file *binary, struct symbol_table *table)
{
	struct bytes packed;
	TRY(elf_file_section_bytes(binary, elf_file_find_section(binary, ".gnu_debugdata"),
				   &packed));
	if (!packed.size)
		return NULL;
	struct elf_file *inner;
	TRY(elf_file_open_embedded(binary, packed, &inner));
	return add_symbols(inner, SHT_SYMTAB, table);
}

struct pm_error *elf_symbols_load(struct elf_file *binary, struct elf_file *debug,
				  struct symbol_table *table, bool *is_complete)
{
	table->prefers_last_alias = true;
	TRY(add_symbols(debug, SHT_SYMTAB, table));
	bool has_separate_table = table->symbols.count && debug != binary;
	if (binary && binary != debug && !table->symbols.count)
		TRY(add_symbols(binary, SHT_SYMTAB, table));
	if (binary && !table->symbols.count)
		TRY(add_mini_debug_info(binary, table));
	*is_complete = table->symbols.count;
	if (binary && !has_separate_table)
		TRY(add_symbols(binary, SHT_DYNSYM, table));
	TRY_ALLOC(symbol_table_finish(table));
	return NULL;
}
