#include "symbolize/module_names.h"

#include <elf.h>

#include "object/companions.h"
#include "symbolize/elf_symbols.h"
#include "symbolize/perf_map.h"
#include "symbolize/plt.h"

static const struct module *module_of(const struct module_names *names)
{
	return names->workspace->profile.modules.at[names->module];
}

// A file that was merely found costs names if it is bad, but does not fail the job.
static struct pm_error *warn_unless_fatal(const struct module_names *names, struct pm_error *error)
{
	if (error && error->code != PM_ERROR_NO_MEMORY)
		note_warning(&names->workspace->notes, "%s", error->message);
	return error_if_fatal(error);
}

static struct pm_error *locate_debug_info(struct module_names *names, struct elf_file *debug)
{
	const struct name_options *options = &names->workspace->options;
	// A kernel module's DWARF would first need relocating.
	if ((options->no_inline && !options->need_lines) || debug->type == ET_REL ||
	    !dwarf_section_in(debug, DEBUG_INFO, false))
		return NULL;
	names->debug_files = (struct debug_files){names->module, debug};
	return object_store_supplement(names->workspace->objects, names->module, debug,
				       &names->debug_files.supplement);
}

static struct pm_error *locate_elf(struct module_names *names)
{
	const struct object *binary, *debug;
	TRY(object_store_binary(names->workspace->objects, names->module, &binary));
	TRY(object_store_debug(names->workspace->objects, names->module, &debug));
	if (!debug->elf) {
		if (!names->symbols && binary->outcome == OBJECT_MISMATCH)
			names->outcome = NAMES_MISMATCH;
		return NULL;
	}
	names->binary = binary->elf;
	names->symbol_file = debug->elf;
	names->has_elf_symbols = !names->symbols;
	names->is_verbatim = elf_file_find_section(binary->elf ?: debug->elf, ".gopclntab");
	return locate_debug_info(names, debug->elf);
}

static struct pm_error *locate_kernel(struct module_names *names)
{
	const struct module *module = module_of(names);
	bool has_listing = module->kind == MODULE_KERNEL && !module->elf_path &&
			   (module->symbols_path || names->workspace->options.symbols);
	if (!has_listing)
		TRY(locate_elf(names));
	// A loadable module's file is often stripped, so kallsyms is kept in reserve.
	if (names->has_elf_symbols && elf_file_find_section_of_type(names->symbol_file, SHT_SYMTAB))
		return NULL;
	names->has_elf_symbols = false;
	return kallsyms_choose(names->workspace, names->listings, names->module, &names->kallsyms);
}

static struct pm_error *read_listing(struct module_names *names)
{
	const struct module *module = module_of(names);
	struct listing_file *file;
	TRY(listing_files_get(names->listings, module->symbols_path, NULL, &file));
	TRY(listing_file_read(file, &names->workspace->notes));
	names->symbols = &file->listing.main;
	names->slide = module->bias;
	names->outcome = file->listing.has_addresses ? NAMES_READ : NAMES_HIDDEN;
	return module->elf_path ? locate_elf(names) : NULL;
}

static struct pm_error *read_perf_map(struct module_names *names)
{
	const char *path;
	if (names->jitdump.by_time.count)
		names->outcome = NAMES_READ;
	TRY(object_store_perf_map(names->workspace->objects, names->module, &path));
	if (!path)
		return NULL;
	OWNED(input_close) struct input *input = NULL;
	TRY(input_open_regular(path, &names->workspace->notes, &input));
	TRY(perf_map_read(input, &names->own));
	names->symbols = &names->own;
	names->outcome = NAMES_READ;
	return NULL;
}

struct pm_error *module_names_locate(struct module_names *names)
{
	const struct module *module = module_of(names);
	names->is_located = true;
	names->outcome = NAMES_MISSING_FILE;
	if (names->own.symbols.count) {
		names->symbols = &names->own;
		names->outcome = NAMES_READ;
		TRY_ALLOC(symbol_table_finish(&names->own));
		return NULL;
	}
	if (module->symbols_path && module->kind != MODULE_KERNEL)
		return read_listing(names);
	if (module->kind == MODULE_KERNEL || module->kind == MODULE_KERNEL_MODULE)
		return locate_kernel(names);
	if (module->kind == MODULE_JIT && !module->elf_path)
		return warn_unless_fatal(names, read_perf_map(names));
	return locate_elf(names);
}

void module_names_read(struct module_names *names)
{
	if (!names->has_elf_symbols)
		return;
	bool is_complete = false;
	names->read_error =
		elf_symbols_load(names->binary, names->symbol_file, &names->own, &is_complete);
	names->symbols = &names->own;
	names->outcome = is_complete ? NAMES_READ : NAMES_STRIPPED;
}

static struct pm_error *finish_kallsyms(struct module_names *names)
{
	struct kallsyms_result result;
	TRY(kallsyms_resolve(names->workspace, &names->kallsyms, names->module, &result));
	names->symbols = result.symbols;
	names->slide = result.slide;
	if (result.outcome != NAMES_MISSING_FILE)
		names->outcome = result.outcome;
	return NULL;
}

static struct pm_error *open_debug_info(struct module_names *names)
{
	const struct symbol *first = NULL;
	if (names->symbols)
		TRY(symbol_table_find(names->symbols, 0, &first));
	// What has a size but is no function is a vector table.
	if (first && names->has_elf_symbols &&
	    (first->rank & (RANK_SIZED | RANK_FUNCTION)) == RANK_SIZED)
		first = NULL;
	return debug_info_open(names->workspace, names->debug_files, first, &names->debug_info);
}

struct pm_error *module_names_finish(struct module_names *names)
{
	TRY(warn_unless_fatal(names, TAKE(names->read_error)));
	if (names->kallsyms.kernel)
		TRY(finish_kallsyms(names));
	return names->debug_files.elf ? warn_unless_fatal(names, open_debug_info(names)) : NULL;
}

static struct pm_error *find_stub(struct module_names *names, uint64_t address,
				  const struct symbol **ret)
{
	if (!names->has_stubs) {
		names->has_stubs = true;
		TRY(warn_unless_fatal(names,
				      plt_load(names->binary, names->symbols, &names->stubs)));
	}
	return symbol_table_find(&names->stubs, address, ret);
}

// ADDRESS is in the module's terms at first, and in the symbol's afterwards.
static struct pm_error *find_symbol(struct module_names *names, uint64_t *address,
				    const struct symbol **ret)
{
	if (!names->has_elf_symbols) {
		*address -= names->slide;
		return names->symbols ? symbol_table_find(names->symbols, *address, ret) : NULL;
	}
	if (!object_store_elf_address(names->workspace->objects, names->module, *address, address))
		return NULL;
	TRY(symbol_table_find(names->symbols, *address, ret));
	return !*ret && names->binary ? find_stub(names, *address, ret) : NULL;
}

struct pm_error *module_names_symbol(struct module_names *names, struct location location,
				     const struct symbol **ret, uint64_t *offset)
{
	uint64_t address = frame_lookup_address(location.address, location.flags);
	uint64_t moved_back = location.address - address;
	*ret = NULL;
	if (location.variant && location.variant <= names->jitdump.loads.symbols.count)
		*ret = &names->jitdump.loads.symbols.at[location.variant - 1];
	else
		TRY(find_symbol(names, &address, ret));
	*offset = *ret ? address + moved_back - (*ret)->start : 0;
	return NULL;
}

bool module_names_debug_address(const struct module_names *names, struct location location,
				uint64_t *ret)
{
	return names->debug_info &&
	       object_store_elf_address(names->workspace->objects, names->module,
					frame_lookup_address(location.address, location.flags),
					ret);
}

static struct pm_error *read_jitdump(struct module_names *names, const char *path,
				     const struct tsc_conversion *to_time)
{
	AUTO(file_unmap) struct mapped_file file = {0};
	TRY(file_map(path, &file));
	uint64_t identity = hash_pair(file.device, file.inode);
	if (id_map_get(&names->jitdump_files, identity) != NO_ID)
		return NULL;
	TRY_ALLOC(id_map_set(&names->jitdump_files, identity, 0));
	return jitdump_read(&names->jitdump, path, file.bytes, to_time, &names->workspace->notes);
}

struct pm_error *module_names_attach_jitdump(struct module_names *names, const char *path,
					     const struct tsc_conversion *to_time)
{
	const char *found;
	TRY(object_store_process_file(names->workspace->objects, names->module, path, &found));
	return found ? warn_unless_fatal(names, read_jitdump(names, found, to_time)) : NULL;
}

void module_names_deinit(struct module_names *names)
{
	symbol_table_deinit(&names->own);
	symbol_table_deinit(&names->stubs);
	pm_error_free(names->read_error);
	debug_info_close(names->debug_info);
	jitdump_deinit(&names->jitdump);
	id_map_deinit(&names->jitdump_files);
}
