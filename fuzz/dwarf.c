// An ELF file's DWARF, asked about addresses all over its code. The file also plays its own dwz
// supplement. Its split DWARF is never looked for, as that would open paths from the input.
#include <elf.h>

#include "fuzz.h"
#include "symbolize/dwarf/debug_info.h"
#include "symbolize/elf_symbols.h"

enum {
	SECTIONS_PROBED = 64,
	PROBES_PER_SECTION = 64,
};

static struct pm_error *probe(struct debug_info *info, const struct elf_section *section)
{
	AUTO_VEC source_frame_vec frames = {0};
	AUTO(writer_deinit) struct writer text = {0};
	for (int i = 0; i < PROBES_PER_SECTION && (section->flags & SHF_EXECINSTR); i++) {
		uint64_t address = section->address + section->size / PROBES_PER_SECTION * i;
		TRY(debug_info_frames(info, address, &frames));
		vec_each(frame, &frames) {
			if (!frame->name && frame != frames.at)
				abort();
			text.size = 0;
			write_string(&text, frame->name ?: "");
			if (frame->file)
				write_source_path(&text, frame->file);
		}
	}
	return NULL;
}

static struct pm_error *read_all(struct bytes image)
{
	OWNED(elf_file_close) struct elf_file *elf = NULL;
	AUTO(symbol_table_deinit) struct symbol_table symbols = {0};
	OWNED(debug_info_close) struct debug_info *info = NULL;
	struct workspace without_store = {0};
	const struct symbol *at_zero;
	bool is_complete;
	TRY(elf_file_open_memory("input", image, &elf));
	TRY(elf_symbols_load(elf, elf, &symbols, &is_complete));
	TRY(symbol_table_find(&symbols, 0, &at_zero));
	TRY(debug_info_open(&without_store, (struct debug_files){0, elf, elf}, at_zero, &info));
	for (size_t i = 0; i < MIN(elf->sections.count, SECTIONS_PROBED); i++)
		TRY(probe(info, &elf->sections.at[i]));
	return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	pm_error_free(read_all((struct bytes){data, size}));
	return 0;
}
