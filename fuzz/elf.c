// An ELF file's headers, compressed sections, symbols and PLT.
#include "fuzz.h"
#include "symbolize/elf_symbols.h"
#include "symbolize/plt.h"

static struct pm_error *look_up_all(struct symbol_table *table)
{
	for (size_t i = 0; i < table->symbols.count; i++) {
		uint64_t address = table->symbols.at[i].start;
		const struct symbol *found;
		TRY(symbol_table_find(table, address, &found));
		if (found && (!found->name || address < found->start || address >= found->end))
			abort();
	}
	return NULL;
}

static struct pm_error *read_all(struct bytes image)
{
	OWNED(elf_file_close) struct elf_file *elf = NULL;
	TRY(elf_file_open_memory("input", image, &elf));
	vec_each(section, &elf->sections) {
		struct bytes content;
		TRY(error_if_fatal(elf_file_section_bytes(elf, section, &content)));
		struct bytes loaded = elf_file_bytes_at(elf, section->address);
		if (loaded.size > elf->image.size)
			abort();
	}
	AUTO(symbol_table_deinit) struct symbol_table symbols = {0};
	AUTO(symbol_table_deinit) struct symbol_table stubs = {0};
	bool is_complete;
	TRY(elf_symbols_load(elf, elf, &symbols, &is_complete));
	TRY(plt_load(elf, &symbols, &stubs));
	TRY(look_up_all(&symbols));
	return look_up_all(&stubs);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	pm_error_free(read_all((struct bytes){data, size}));
	return 0;
}
