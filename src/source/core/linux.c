// The program and libraries of a Linux process, from its core's notes and first pages.
#include <elf.h>

#include "source/core/dump.h"

static uint64_t auxiliary_value(const struct dump *dump, uint64_t wanted)
{
	for (struct cursor c = cursor_over(dump->auxiliary, dump->swap); cursor_left(&c);) {
		uint64_t key = cursor_uint(&c, dump->arch->word_size),
			 value = cursor_uint(&c, dump->arch->word_size);
		if (key == wanted)
			return value;
	}
	return 0;
}

uint64_t linux_entry_address(const struct dump *dump)
{
	return auxiliary_value(dump, AT_ENTRY);
}

// The kernel dumps the first page of each ELF file, which has its build id.
static struct pm_error *build_id_at(const struct dump *dump, uint64_t address, struct build_id *ret)
{
	OWNED(elf_file_close) struct elf_file *elf = NULL;
	struct bytes page = dump_bytes_at(dump, address);
	page.size = MIN(page.size, 8192);
	TRY(error_if_fatal(page.size ? elf_file_open_memory("a first page", page, &elf) : NULL));
	*ret = elf ? elf->build_id : (struct build_id){0};
	return NULL;
}

static struct pm_error *add_mapping(struct code_layout *layout, const struct module *module,
				    struct mapping mapping)
{
	TRY_ID(mapping.module = profile_module(&layout->workspace->profile, module));
	TRY_ALLOC(vec_push(&layout->mappings, mapping));
	return NULL;
}

struct file_table {
	struct cursor ranges, paths;
	uint64_t left, page_size;
};

static struct file_table open_file_table(const struct dump *dump)
{
	size_t word = dump->arch->word_size;
	struct file_table table = {.paths = cursor_over(dump->files, dump->swap)};
	table.left = cursor_uint(&table.paths, word);
	table.page_size = cursor_uint(&table.paths, word);
	table.ranges = table.paths;
	cursor_array(&table.paths, table.left, 3 * word);
	return table;
}

static const char *next_file(const struct dump *dump, struct file_table *table, struct mapping *ret)
{
	size_t word = dump->arch->word_size;
	ret->start = cursor_uint(&table->ranges, word);
	ret->size = cursor_uint(&table->ranges, word) - ret->start;
	ret->offset = cursor_uint(&table->ranges, word) * table->page_size;
	const char *path = cursor_string(&table->paths);
	return table->left-- && !table->paths.overrun ? path : NULL;
}

struct pm_error *linux_add_mappings(const struct dump *dump, const char *program,
				    struct code_layout *layout)
{
	struct mapping mapping;
	const char *path, *program_path = "";
	uint64_t entry = linux_entry_address(dump);
	for (struct file_table table = open_file_table(dump);
	     (path = next_file(dump, &table, &mapping));) {
		if (entry - mapping.start < mapping.size)
			program_path = path;
	}
	struct module module = {.path = ""};
	for (struct file_table table = open_file_table(dump);
	     (path = next_file(dump, &table, &mapping));) {
		if (strcmp(path, module.path) != 0) {
			module = (struct module){MODULE_FILE, .path = path,
						 .elf_path = strcmp(path, program_path) ? NULL
											: program};
			if (!mapping.offset)
				TRY(build_id_at(dump, mapping.start, &module.build_id));
		}
		TRY(add_mapping(layout, &module, mapping));
	}
	mapping = (struct mapping){auxiliary_value(dump, AT_SYSINFO_EHDR)};
	mapping.size = mapping.start ? dump_bytes_at(dump, mapping.start).size : 0;
	module = (struct module){MODULE_VDSO, .is_32bit = dump->arch->word_size == 4,
				 .path = "[vdso]"};
	TRY(build_id_at(dump, mapping.start, &module.build_id));
	return mapping.size ? add_mapping(layout, &module, mapping) : NULL;
}
