#include "object/elf_symtab.h"

#include <elf.h>

static struct elf_symbol read_symbol(const struct elf_file *elf, struct cursor *c,
				     struct bytes names)
{
	struct elf_symbol symbol = {.name = bytes_string_at(names, cursor_u32(c)) ?: ""};
	if (!elf->is_64bit) {
		symbol.value = cursor_u32(c);
		symbol.size = cursor_u32(c);
	}
	uint8_t info = cursor_u8(c);
	symbol.type = ELF64_ST_TYPE(info);
	symbol.binding = ELF64_ST_BIND(info);
	cursor_u8(c); // visibility
	symbol.section = cursor_u16(c);
	if (elf->is_64bit) {
		symbol.value = cursor_u64(c);
		symbol.size = cursor_u64(c);
	}
	return symbol;
}

struct pm_error *elf_file_read_symbols(struct elf_file *elf, uint32_t section_type,
				       elf_symbol_vec *ret)
{
	const struct elf_section *table = elf_file_find_section_of_type(elf, section_type);
	if (!table || table->link >= elf->sections.count)
		return NULL;
	const struct elf_section *extension = elf_file_find_section_of_type(elf, SHT_SYMTAB_SHNDX);
	struct bytes entries, names, indexes;
	TRY(elf_file_section_bytes(elf, table, &entries));
	TRY(elf_file_section_bytes(elf, &elf->sections.at[table->link], &names));
	TRY(elf_file_section_bytes(elf, extension, &indexes));
	names = bytes_up_to_last_nul(names);

	size_t count = entries.size / (elf->is_64bit ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
	TRY_ALLOC(vec_reserve(ret, ret->count + count));
	struct cursor c = cursor_over(entries, elf->swap), wide = cursor_over(indexes, elf->swap);
	for (size_t i = 0; i < count; i++) {
		struct elf_symbol symbol = read_symbol(elf, &c, names);
		uint32_t wide_index = cursor_u32(&wide);
		if (symbol.section == SHN_XINDEX)
			symbol.section = wide_index;
		ret->at[ret->count++] = symbol;
	}
	return NULL;
}
