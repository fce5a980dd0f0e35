// Where a module's separate debug file is looked for.
#include <elf.h>
#include <libdeflate.h>

#include "object/search.h"

struct debug_search {
	struct search search;
	struct elf_file *binary; // may be NULL
	const char *link;	 // the name in its .gnu_debuglink, or NULL
	uint32_t link_checksum;
};

static enum verdict worth(const struct elf_file *elf)
{
	if (elf_file_find_section(elf, ".debug_info"))
		return VERDICT_ACCEPT;
	return elf_file_find_section_of_type(elf, SHT_SYMTAB) ? VERDICT_FALLBACK : VERDICT_REFUSE;
}

static enum verdict judge_debug_file(struct search *search, struct elf_file *elf)
{
	struct debug_search *debug = CONTAINER_OF(search, struct debug_search, search);
	enum verdict verdict = worth(elf);
	if (search->id.size || elf == debug->binary || verdict == VERDICT_REFUSE)
		return verdict;
	if (!debug->link || (debug->binary && elf->inode == debug->binary->inode))
		return VERDICT_REFUSE;
	uint32_t checksum = libdeflate_crc32(0, elf->image.data, elf->image.size);
	if (checksum == debug->link_checksum)
		return verdict;
	return search_refuse(
		search, search_format(search, "%s is another build: its checksum is %08x, not %08x",
				      elf->path, checksum, debug->link_checksum));
}

static void read_link(struct debug_search *debug)
{
	const struct elf_file *binary = debug->binary;
	const struct elf_section *section = elf_file_find_section(binary, ".gnu_debuglink");
	if (!section)
		return;
	struct cursor c = cursor_over(bytes_slice(binary->image, section->offset, section->size),
				      binary->swap);
	const char *name = cursor_string(&c);
	cursor_skip(&c, -(strlen(name) + 1) & 3);
	debug->link_checksum = cursor_u32(&c);
	debug->link = c.overrun || !*name ? NULL : name;
}

static void try_link(struct debug_search *debug)
{
	struct search *search = &debug->search;
	const char *recorded = search_directory_of(search, search_recorded_path(search));
	const char *symfs = search->store->symfs;
	// The binary may have come from a cache, and left its debug file behind.
	const char *homes[] = {search_directory_of(search, debug->binary->path),
			       search_format(search, "%s%s", symfs, recorded)};
	search_debug_dirs_by_name(search, debug->link, "");
	for (size_t i = 0; i < ARRAY_SIZE(homes); i++) {
		search_path(search, "%s/%s", homes[i], debug->link);
		search_path(search, "%s/.debug/%s", homes[i], debug->link);
	}
	vec_each(directory, &search->store->workspace->options.debug_dirs)
		search_path(search, "%s%s/%s", *directory, recorded, debug->link);
	search_path(search, "%s" SYSTEM_DEBUG_DIR "%s/%s", symfs, recorded, debug->link);
}

static void try_by_id(struct search *search)
{
	vec_each(named, &search->store->named) {
		if (build_id_matches(&search->id, &(*named)->build_id))
			search_offer(search, *named);
	}
	search_debug_dirs_by_id(search, ".debug");
	search_debug_dirs_by_id(search, "");
	search_by_id(search, search->store->cache, "/debug");
	search_by_id(search, search->store->cache, "/elf");
	const char *path = search_recorded_path(search);
	search_debug_dirs_by_name(search, path, ".debug");
	search_debug_dirs_by_name(search, path, "");
	if (search->module->pid > 0) {
		int32_t pid = search->module->pid;
		search_by_id(search, search_format(search, "/proc/%d/root" SYSTEM_DEBUG_DIR, pid),
			     ".debug");
	}
}

struct pm_error *find_debug_file(struct object_store *store, const struct module *module,
				 struct elf_file *binary, struct object *object)
{
	struct build_id id = binary ? binary->build_id : module->build_id;
	struct debug_search debug = {{store, module, object, id, judge_debug_file}, binary};
	struct search *search = &debug.search;
	object->outcome = OBJECT_MISSING;
	if (binary && worth(binary) == VERDICT_ACCEPT)
		search_offer(search, binary);
	if (binary)
		read_link(&debug);
	if (id.size && !search->done)
		try_by_id(search);
	if (debug.link && !search->done)
		try_link(&debug);
	search_servers(search, DOWNLOAD_DEBUG_INFO);
	// Without a binary, its search has already met the same files and said so.
	if (binary && object->outcome == OBJECT_MISMATCH)
		note_warning(&store->workspace->notes, "%s; it was not used", object->rejection);
	if (binary && !object->elf) {
		object->elf = binary;
		object->outcome = OBJECT_FOUND;
	}
	return search->error;
}
