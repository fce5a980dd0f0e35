// Where a module's code is looked for, and what counts as proof that a file is not it.
#include <elf.h>
#include <sys/stat.h>

#include "object/elf_symtab.h"
#include "object/host.h"
#include "object/search.h"

enum {
	LARGEST_PAGE = 64 << 10
};

struct binary_search {
	struct search search;
	bool is_named_by_user;
	bool is_at_recorded_path;
	uint64_t kernel_slide;
};

// A separate debug file has the binary's id and headers, but not its code.
static bool has_code(const struct elf_file *elf)
{
	const struct elf_section *first = NULL;
	vec_each(section, &elf->sections) {
		if (!first && (section->flags & SHF_EXECINSTR) && section->size)
			first = section;
	}
	return !first || first->type != SHT_NOBITS;
}

static bool fits_mapping(const struct elf_file *elf, const struct module *module)
{
	uint64_t low = UINT64_MAX, high = 0;
	bool starts_in_segment = false;
	vec_each(segment, &elf->segments) {
		if (segment->type != PT_LOAD)
			continue;
		low = MIN(low, segment->address);
		high = MAX(high, segment->address + segment->memory_size);
		starts_in_segment |= module->file_offset + LARGEST_PAGE > segment->offset &&
				     module->file_offset < segment->offset + segment->file_size;
	}
	return starts_in_segment && module->size <= saturating_add(high - low, 2 * LARGEST_PAGE);
}

static bool is_newer_than_recording(const struct elf_file *elf, const struct origin *origin)
{
	struct stat recording;
	return origin->name && stat(origin->name, &recording) == 0 && S_ISREG(recording.st_mode) &&
	       elf->modified > recording.st_mtime;
}

// Without a build id nothing proves a file right, but some things prove it wrong.
static const char *evidence_against(const struct binary_search *binary, const struct elf_file *elf)
{
	const struct module *module = binary->search.module;
	if (module->kind != MODULE_FILE)
		return NULL;
	if (module->size && !fits_mapping(elf, module))
		return "its segments do not fit the recorded mapping";
	if (!binary->is_at_recorded_path)
		return NULL;
	if (text_ends_with(text_of(module->path), " (deleted)"))
		return "the recorded file had been deleted";
	// Overlay file systems mark their layers in the high bits.
	if (module->inode && (uint32_t)module->inode != (uint32_t)elf->inode)
		return "its inode is not the recorded one";
	if (is_newer_than_recording(elf, &binary->search.store->workspace->profile.origin))
		return "it was changed after the recording";
	return NULL;
}

// Says whether it is known where the kernel in ELF was loaded.
static bool find_kernel_slide(struct binary_search *binary, struct elf_file *elf)
{
	const struct module *module = binary->search.module;
	if (!module->reference_symbol || !module->reference_address)
		return binary->is_named_by_user;
	AUTO_VEC elf_symbol_vec symbols = {0};
	search_fail(&binary->search,
		    error_if_fatal(elf_file_read_symbols(elf, SHT_SYMTAB, &symbols)));
	vec_each(symbol, &symbols) {
		if (strcmp(symbol->name, module->reference_symbol) == 0) {
			binary->kernel_slide = module->reference_address - symbol->value;
			return true;
		}
	}
	return false;
}

static enum verdict judge_binary(struct search *search, struct elf_file *elf)
{
	struct binary_search *binary = CONTAINER_OF(search, struct binary_search, search);
	enum module_kind kind = search->module->kind;
	if ((kind == MODULE_FILE || kind == MODULE_VDSO) && !has_code(elf))
		return VERDICT_REFUSE;
	if (kind == MODULE_KERNEL && !find_kernel_slide(binary, elf))
		return VERDICT_REFUSE;
	const char *evidence = search->id.size ? NULL : evidence_against(binary, elf);
	if (!evidence)
		return VERDICT_ACCEPT;
	return search_refuse(search, search_format(search, "%s is not the recorded file: %s",
						   elf->path, evidence));
}

static void try_own_file(struct search *search)
{
	const char *path = search->module->elf_path;
	vec_each(named, &search->store->named) {
		if (strcmp((*named)->path, path) == 0) {
			search_offer(search, *named);
			return;
		}
	}
	search_path(search, "%s", path);
	if (search->object->outcome != OBJECT_MISSING)
		return;
	const char *rejection = search->object->rejection;
	search_fail(search, rejection ? error_new(PM_ERROR_BAD_DATA, "%s", rejection)
				      : error_new(PM_ERROR_ARGUMENT, "%s: no such ELF file", path));
}

static bool has_module_name(struct search *search, const struct elf_file *elf)
{
	struct text name = text_base_name(text_of(elf->path));
	if (search->module->kind == MODULE_KERNEL)
		return text_starts_with(name, "vmlinux");
	return text_equal(name, text_base_name(text_of(search_recorded_path(search))));
}

static void try_named_files(struct search *search)
{
	vec_each(named, &search->store->named) {
		if (search->id.size && build_id_matches(&search->id, &(*named)->build_id))
			search_offer(search, *named);
	}
	vec_each(named, &search->store->named) {
		if (has_module_name(search, *named))
			search_offer(search, *named);
	}
}

static void try_recorded_path(struct binary_search *binary)
{
	struct search *search = &binary->search;
	const char *path = search_recorded_path(search), *symfs = search->store->symfs;
	if (path[0] == '[' || !path[0])
		return;
	if (*symfs) {
		search_path(search, "%s/%s", symfs, path + (path[0] == '/'));
		search_path(search, "%s/%.*s", symfs, TEXT_ARG(text_base_name(text_of(path))));
	}
	// With --symfs the recording is from elsewhere, so only an id can vouch for a file here.
	binary->is_at_recorded_path = true;
	if (!*symfs || search->id.size)
		search_path(search, "%s", path);
	bool can_be_checked = search->id.size || search->module->inode;
	if (search->module->pid > 0 && path[0] == '/' && can_be_checked)
		search_path(search, "/proc/%d/root%s", search->module->pid, path);
	binary->is_at_recorded_path = false;
	search_debug_dirs_by_name(search, path, "");
}

static void try_vmlinux(struct search *search)
{
	static const struct {
		const char *before, *after;
	} places[] = {
		{SYSTEM_DEBUG_DIR "/boot/vmlinux-", ""},
		{SYSTEM_DEBUG_DIR "/lib/modules/", "/vmlinux"},
		{"/boot/vmlinux-", ""},
		{"/lib/modules/", "/build/vmlinux"},
	};
	const char *release = search->store->workspace->profile.origin.kernel_release;
	search_debug_dirs_by_name(search, "vmlinux", "");
	search_debug_dirs_by_id(search, ".debug");
	// One release name may cover many builds.
	if (!release || (!search->id.size && !*search->store->symfs))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		search_path(search, "%s%s%s%s", search->store->symfs, places[i].before, release,
			    places[i].after);
}

static void try_vdso(struct search *search)
{
	const char *release = search->store->workspace->profile.origin.kernel_release;
	bool has_our_width = search->module->is_32bit == (sizeof(void *) == 4);
	if (has_our_width && (search->id.size || host_has_release(release)))
		search_image(search, "this machine's vDSO", host_vdso());
	// Any recording from another kernel gets here, and no file of the user's is at fault.
	if (!search->done)
		*search->object = (struct object){OBJECT_MISSING, NULL, search->object->looked_in};
	search_by_id(search, search->store->cache, "/vdso");
}

static void try_usual_places(struct binary_search *binary)
{
	struct search *search = &binary->search;
	if (search->module->kind == MODULE_KERNEL)
		try_vmlinux(search);
	else if (search->module->kind == MODULE_VDSO)
		try_vdso(search);
	else
		try_recorded_path(binary);
	search_debug_dirs_by_id(search, "");
	search_by_id(search, search->store->cache, "/elf");
	search_by_id(search, search->store->cache, ""); // as old versions of perf keep it
	search_servers(search, DOWNLOAD_EXECUTABLE);
}

static bool is_looked_for(enum module_kind kind)
{
	return kind == MODULE_FILE || kind == MODULE_VDSO || kind == MODULE_KERNEL ||
	       kind == MODULE_KERNEL_MODULE;
}

struct pm_error *find_binary(struct object_store *store, const struct module *module,
			     struct object *object, uint64_t *kernel_slide)
{
	struct binary_search binary = {{store, module, object, module->build_id, judge_binary},
				       .is_named_by_user = true};
	object->outcome = OBJECT_MISSING;
	if (module->elf_path)
		try_own_file(&binary.search);
	else if (is_looked_for(module->kind) || module->kind == MODULE_IMAGE)
		try_named_files(&binary.search);
	bool named_file_is_wrong = !object->elf && object->outcome == OBJECT_MISMATCH;
	const char *first_rejection = object->rejection;

	binary.is_named_by_user = false;
	if (is_looked_for(module->kind) && !binary.search.done)
		try_usual_places(&binary);
	else if (object->outcome == OBJECT_MISSING)
		object->outcome = OBJECT_NOT_EXPECTED;

	// Where the right file turned up elsewhere, a wrong one matters only if the user chose it.
	if (named_file_is_wrong || object->outcome == OBJECT_MISMATCH)
		note_warning(&store->workspace->notes, "%s; it was not used",
			     named_file_is_wrong ? first_rejection : object->rejection);
	*kernel_slide = binary.kernel_slide;
	return binary.search.error;
}
