#include "object/store.h"

#include <elf.h>

#include "object/search.h"

struct module_files {
	struct object binary, debug;
	bool has_debug; // whether it was searched for
	uint64_t kernel_slide;
};

static struct pm_error *open_named_files(struct object_store *store)
{
	vec_each(option, &store->workspace->options.elves) {
		TRY_ALLOC(vec_push(&store->named, NULL));
		TRY(elf_file_open(option->path, &vec_last(&store->named)));
	}
	return NULL;
}

static struct pm_error *find_directories(struct object_store *store)
{
	store->symfs = store->workspace->options.symfs ?: "";
	store->cache = secure_getenv("PERF_BUILDID_DIR");
	const char *home = secure_getenv("HOME");
	if (!store->cache && home) {
		store->cache = arena_printf(&store->storage, "%s/.debug", home);
		TRY_ALLOC(store->cache);
	}
	return NULL;
}

static struct pm_error *prepare_downloads(struct object_store *store)
{
	if (!store->workspace->options.debuginfod)
		return NULL;
	const char *servers = secure_getenv("DEBUGINFOD_URLS");
	if (servers && *servers)
		return debuginfod_open(&store->debuginfod);
	note_warning(&store->workspace->notes,
		     "--debuginfod has no server to ask: DEBUGINFOD_URLS is not set");
	return NULL;
}

struct pm_error *object_store_create(struct workspace *workspace, struct object_store **ret)
{
	OWNED(object_store_destroy) struct object_store *store = calloc(1, sizeof(*store));
	TRY_ALLOC(store);
	store->workspace = workspace;
	TRY(find_directories(store));
	TRY(open_named_files(store));
	TRY(prepare_downloads(store));
	*ret = TAKE(store);
	return NULL;
}

void object_store_destroy(struct object_store *store)
{
	if (!store)
		return;
	vec_each(files, &store->modules) {
		if (*files) {
			vec_free(&(*files)->binary.looked_in);
			vec_free(&(*files)->debug.looked_in);
		}
	}
	vec_each(elf, &store->named)
		elf_file_close(*elf);
	vec_each(elf, &store->found)
		elf_file_close(*elf);
	vec_free(&store->modules);
	vec_free(&store->named);
	vec_free(&store->found);
	debuginfod_close(store->debuginfod);
	arena_deinit(&store->storage);
	free(store);
}

static const struct module *module_at(const struct object_store *store, uint32_t module)
{
	return store->workspace->profile.modules.at[module];
}

struct pm_error *object_store_binary(struct object_store *store, uint32_t module,
				     const struct object **ret)
{
	TRY_ALLOC(vec_extend(&store->modules, (size_t)module + 1, 0));
	struct module_files *files = store->modules.at[module];
	if (!files) {
		files = arena_copy(&store->storage, &(struct module_files){0}, sizeof(*files));
		TRY_ALLOC(files);
		store->modules.at[module] = files;
		TRY(find_binary(store, module_at(store, module), &files->binary,
				&files->kernel_slide));
	}
	*ret = &files->binary;
	return NULL;
}

struct pm_error *object_store_debug(struct object_store *store, uint32_t module,
				    const struct object **ret)
{
	const struct object *binary;
	TRY(object_store_binary(store, module, &binary));
	struct module_files *files = store->modules.at[module];
	enum module_kind kind = module_at(store, module)->kind;
	*ret = &files->debug;
	if (files->has_debug)
		return NULL;
	files->has_debug = true;
	if (binary->elf || kind == MODULE_FILE || kind == MODULE_KERNEL_MODULE)
		TRY(find_debug_file(store, module_at(store, module), binary->elf, &files->debug));
	if (!files->debug.elf)
		files->debug.outcome = binary->outcome;
	return NULL;
}

// A debug file's offsets are not the binary's. But if it has one code segment, and the recorded
// mapping is just as large, then that mapping is that segment.
static bool address_without_binary(const struct elf_file *debug, const struct module *module,
				   uint64_t offset, uint64_t *ret)
{
	const struct elf_segment *code = NULL;
	vec_each(segment, &debug->segments) {
		if (segment->type != PT_LOAD || !(segment->flags & PF_X))
			continue;
		if (code)
			return false;
		code = segment;
	}
	for (uint64_t page = 4 << 10; code && page <= 64 << 10; page *= 4) {
		uint64_t start = code->address & -page;
		uint64_t end = (code->address + code->memory_size + page - 1) & -page;
		if (end - start == module->size) {
			*ret = start + (offset - module->file_offset);
			return offset - module->file_offset < module->size;
		}
	}
	return false;
}

static bool is_loaded(const struct elf_file *elf, uint64_t address)
{
	vec_each(segment, &elf->segments) {
		if (segment->type == PT_LOAD && address - segment->address < segment->memory_size)
			return true;
	}
	return elf_file_is_code(elf, address);
}

bool object_store_elf_address(const struct object_store *store, uint32_t module, uint64_t address,
			      uint64_t *ret)
{
	const struct module_files *files =
		module < store->modules.count ? store->modules.at[module] : NULL;
	const struct elf_file *elf = files ? files->binary.elf ?: files->debug.elf : NULL;
	const struct module *owner = module_at(store, module);
	if (!elf)
		return false;
	switch (owner->kind) {
	case MODULE_FILE:
	case MODULE_VDSO:
		return files->binary.elf ? elf_file_offset_to_address(elf, address, ret)
					 : address_without_binary(elf, owner, address, ret);
	case MODULE_KERNEL:
		*ret = address - files->kernel_slide;
		break;
	case MODULE_KERNEL_MODULE:
		*ret = address - owner->start;
		break;
	default:
		*ret = address - owner->bias;
	}
	return is_loaded(elf, *ret);
}
