#include "unwind/tables.h"

#include <elf.h>

struct live_filter {
	struct cfi_filter filter;
	struct tables *tables;
	struct pm_error *error;
};

// Damaged unwind data costs only the walks that need it.
static struct pm_error *tolerate(struct tables *tables, struct pm_error *error)
{
	if (!error || error->code == PM_ERROR_NO_MEMORY)
		return error;
	note_warning(&tables->workspace->notes, "%s", error->message);
	pm_error_free(error);
	return NULL;
}

// Linkers leave the entries of discarded functions in place, with an address of 0 or all ones.
// Firmware may have code at 0, and then only a symbol tells its entry from theirs.
static bool is_live(const struct cfi_filter *filter, uint64_t start, uint64_t size)
{
	struct live_filter *live = CONTAINER_OF(filter, struct live_filter, filter);
	if (!elf_file_is_code(live->tables->elf, start))
		return false;
	if (start)
		return true;
	if (!live->error)
		live->error = tables_load_functions(live->tables);
	const struct function_extent *function = function_table_find(&live->tables->functions, 0);
	return function && function->size == size;
}

static struct pm_error *index_live_entries(struct tables *tables, struct cfi *cfi)
{
	struct live_filter live = {{is_live}, tables};
	OWNED(pm_error_free) struct pm_error *error = cfi_index(cfi, &live.filter);
	return live.error ? live.error : TAKE(error);
}

static struct cfi_section section_at(const struct elf_file *elf, uint64_t address)
{
	return (struct cfi_section){elf_file_bytes_at(elf, address), address, true, elf->swap,
				    elf->is_64bit ? 8 : 4};
}

static struct pm_error *read_section(struct elf_file *elf, const char *name,
				     struct cfi_section *ret)
{
	const struct elf_section *section = elf_file_find_section(elf, name);
	*ret = (struct cfi_section){.address = section ? section->address : 0,
				    .is_eh_frame = strcmp(name, ".eh_frame") == 0,
				    .swap = elf->swap,
				    .address_size = elf->is_64bit ? 8 : 4};
	return elf_file_section_bytes(elf, section, &ret->bytes);
}

struct pm_error *tables_load(struct tables *tables)
{
	struct elf_file *elf = tables->elf;
	struct cfi *cfi = &tables->eh_frame;
	tables->exidx = exidx_of(elf);
	tables->is_go = elf_file_find_section(elf, ".go.buildinfo");
	TRY(tolerate(tables, read_section(elf, ".eh_frame", &cfi->section)));
	vec_each(segment, &elf->segments) {
		if (segment->type != PT_GNU_EH_FRAME)
			continue;
		struct cfi_section header = section_at(elf, segment->address);
		uint64_t address;
		if (cfi_read_header(cfi, &header, &address) && !cfi->section.bytes.size)
			cfi->section = section_at(elf, address);
		break;
	}
	return cfi->table.size ? NULL : index_live_entries(tables, cfi);
}

static struct pm_error *find_debug_file(struct tables *tables, const char *section,
					struct elf_file **ret)
{
	*ret = tables->elf;
	if (elf_file_find_section(tables->elf, section))
		return NULL;
	const struct object *debug;
	TRY(object_store_debug(tables->workspace->objects, tables->module, &debug));
	if (debug->elf)
		*ret = debug->elf;
	return NULL;
}

struct pm_error *tables_load_debug_frame(struct tables *tables)
{
	if (tables->has_debug_frame)
		return NULL;
	tables->has_debug_frame = true;
	struct elf_file *elf;
	TRY(find_debug_file(tables, ".debug_frame", &elf));
	TRY(tolerate(tables, read_section(elf, ".debug_frame", &tables->debug_frame.section)));
	return index_live_entries(tables, &tables->debug_frame);
}

struct pm_error *tables_load_functions(struct tables *tables)
{
	if (tables->has_functions)
		return NULL;
	tables->has_functions = true;
	struct elf_file *elf;
	TRY(find_debug_file(tables, ".symtab", &elf));
	return tolerate(tables, function_table_read(tables->elf, elf, &tables->functions));
}

void tables_deinit(struct tables *tables)
{
	cfi_deinit(&tables->eh_frame);
	cfi_deinit(&tables->debug_frame);
	vec_free(&tables->functions);
}
