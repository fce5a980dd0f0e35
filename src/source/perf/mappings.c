#include "source/perf/mappings.h"

#include <stdio.h>

#define KERNEL_PATH "[kernel.kallsyms]"

enum {
	KSYMBOL_REMOVED = 1,
	// simpleperf's mark on JIT code, whose symbols hold run-time addresses.
	PROTECTION_JIT_SYMBOLS = 0x4000,
};

static bool is_anonymous(struct text path)
{
	static const char *const prefixes[] = {"//anon", "/dev/zero", "/anon_hugepage", "[heap]",
					       "[stack", "/SYSV",     "[anon:",		"/memfd:"};
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (text_starts_with(path, prefixes[i]))
			return true;
	}
	return !path.length;
}

static bool is_jitdump(struct text path)
{
	struct text name = text_base_name(path);
	return text_starts_with(name, "jit-") && text_ends_with(name, ".dump");
}

static uint32_t jit_heap(struct workspace *workspace, int32_t pid)
{
	char path[32];
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", pid);
	return profile_module(&workspace->profile,
			      &(struct module){.kind = MODULE_JIT, .path = path, .pid = pid});
}

static struct pm_error *attach_jitdump(struct mapping_reader *mappings, const char *path,
				       struct event *event)
{
	event->type = EVENT_JITDUMP;
	TRY_ALLOC(event->jitdump_path = profile_keep(&mappings->workspace->profile, text_of(path)));
	TRY_ID(event->mapping.module = jit_heap(mappings->workspace, event->pid));
	return symbolizer_attach_jitdump(mappings->workspace->symbolizer, event->mapping.module,
					 path, mappings->tsc.multiplier ? &mappings->tsc : NULL);
}

static void describe_kernel(const struct mapping_reader *mappings, struct module *module)
{
	module->is_kernel = true;
	module->symbols_path = mappings->reader->kallsyms_path;
	// With a vmlinux at hand, perf names the mapping after that file.
	const char *name_end = strchr(module->path, ']');
	if (!text_starts_with(text_of(module->path), "[kernel.kallsyms") &&
	    !text_starts_with(text_base_name(text_of(module->path)), "vmlinux")) {
		module->kind = MODULE_KERNEL_MODULE;
		return;
	}
	module->kind = MODULE_KERNEL;
	module->reference_symbol = name_end && name_end[1] ? name_end + 1 : "_text";
	module->reference_address = module->file_offset;
	module->path = KERNEL_PATH;
}

static void find_build_id(const struct perf_metadata *meta, struct module *module)
{
	const struct build_id *listed = perf_metadata_build_id(meta, text_of(module->path));
	if (!listed && module->kind == MODULE_KERNEL) {
		vec_each(entry, &meta->build_ids) {
			if (entry->is_kernel &&
			    text_starts_with(text_base_name(text_of(entry->path)), "vmlinux"))
				listed = &entry->id;
		}
	}
	if (!listed && module->is_32bit)
		listed = perf_metadata_build_id(meta, text_of("[vdso32]"));
	if (listed && !module->build_id.size)
		module->build_id = *listed;
}

// What to add to the address of a carried symbol to get that of a location.
static uint64_t carried_shift(const struct carried_file *file, const struct module *module)
{
	bool has_offset = file->lowest_offset != UINT64_MAX;
	if (file->kind == CARRIED_KERNEL_MODULE)
		return module->start + (has_offset ? file->lowest_offset : 0) -
		       file->lowest_address;
	if (file->kind != CARRIED_ELF || module->kind == MODULE_JIT)
		return 0;
	return (has_offset ? file->lowest_offset : module->file_offset) - file->lowest_address;
}

static struct pm_error *add_module(struct mapping_reader *mappings, const struct module *module,
				   const struct carried_file *carried, uint32_t *ret)
{
	struct workspace *workspace = mappings->workspace;
	size_t known = workspace->profile.modules.count;
	TRY_ID(*ret = profile_module(&workspace->profile, module));
	if (*ret < known)
		return NULL;
	if (carried)
		return carried_file_supply(carried, carried_shift(carried, module), workspace,
					   *ret);
	if (module->kind == MODULE_KERNEL)
		return carried_kallsyms_supply(&mappings->carried, workspace, *ret);
	return NULL;
}

static struct pm_error *translate_mmap(struct mapping_reader *mappings,
				       const struct perf_mmap *mmap, bool is_kernel,
				       struct event *event)
{
	const struct perf_metadata *meta = &mappings->reader->meta;
	event->type = EVENT_MAPPING;
	event->pid = is_kernel ? KERNEL_PID : mmap->pid;
	event->mapping = (struct mapping){mmap->start, mmap->size, mmap->start, NO_MODULE};
	// Interpreted Java runs from files that are mapped as data.
	if (!mmap->is_executable && !meta->is_simpleperf)
		return NULL;
	AUTO_FREE char *path = strndup(mmap->path.at, mmap->path.length);
	TRY_ALLOC(path);
	struct module module = {.kind = MODULE_FILE,
				.path = path,
				.build_id = mmap->build_id,
				.inode = mmap->inode,
				.pid = event->pid,
				.start = mmap->start,
				.size = mmap->size,
				.file_offset = mmap->offset};
	if (is_kernel) {
		describe_kernel(mappings, &module);
	} else if (is_jitdump(mmap->path)) {
		return attach_jitdump(mappings, path, event);
	} else if (text_is(mmap->path, "[vdso]")) {
		module.kind = MODULE_VDSO;
		module.is_32bit = mmap->start <= UINT32_MAX;
		module.file_offset = 0;
	}
	const struct carried_file *carried =
		carried_symbols_find(&mappings->carried, text_of(module.path));
	if (!carried && !is_kernel && is_anonymous(mmap->path)) {
		TRY_ID(event->mapping.module = jit_heap(mappings->workspace, mmap->pid));
		return NULL;
	}
	if (meta->is_simpleperf && (mmap->protection & PROTECTION_JIT_SYMBOLS ||
				    (carried && carried->kind == CARRIED_SYMBOL_MAP)))
		module.kind = MODULE_JIT;
	if (module.kind == MODULE_FILE || module.kind == MODULE_VDSO)
		event->mapping.offset = module.file_offset;
	find_build_id(meta, &module);
	return add_module(mappings, &module, carried, &event->mapping.module);
}

// A BPF program or trampoline: a module of one symbol.
static struct pm_error *translate_ksymbol(struct mapping_reader *mappings, struct cursor c,
					  struct event *event)
{
	uint64_t start = cursor_u64(&c), size = cursor_u32(&c);
	cursor_u16(&c); // its kind
	uint16_t flags = cursor_u16(&c);
	const char *name = cursor_string(&c);
	if (c.overrun)
		return NULL;
	event->type = EVENT_MAPPING;
	event->pid = KERNEL_PID;
	event->mapping = (struct mapping){start, size, start, NO_MODULE};
	if (flags & KSYMBOL_REMOVED)
		return NULL;
	struct workspace *workspace = mappings->workspace;
	// The bias keeps two loads of one program apart.
	struct module module = {.kind = MODULE_SUPPLIED,
				.is_kernel = true,
				.path = name,
				.pid = KERNEL_PID,
				.start = start,
				.size = size,
				.bias = start};
	size_t known = workspace->profile.modules.count;
	TRY_ID(event->mapping.module = profile_module(&workspace->profile, &module));
	if (event->mapping.module < known)
		return NULL;
	return symbolizer_add_symbol(workspace->symbolizer, event->mapping.module, start, size,
				     text_of(name));
}

struct pm_error *mapping_reader_translate(struct mapping_reader *mappings,
					  const struct perf_record *record, struct event *ret)
{
	unsigned mode = record->raw.misc & MISC_MODE_MASK;
	if (record->raw.type == RECORD_KSYMBOL)
		return translate_ksymbol(
			mappings, cursor_over(record->body, mappings->reader->meta.swap), ret);
	if (mode > MISC_USER)
		return NULL;
	return translate_mmap(mappings, &record->mmap,
			      mode == MISC_KERNEL || record->mmap.pid == KERNEL_PID, ret);
}
