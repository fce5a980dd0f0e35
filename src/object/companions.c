#include "object/companions.h"

#include <limits.h>

#include "base/file.h"
#include "object/host.h"
#include "object/search.h"

// Fixed by perf's convention, whatever $TMPDIR says.
#define PERF_MAP_PATH "/tmp/perf-%d.map"

static void object_deinit(struct object *object)
{
	vec_free(&object->looked_in);
}

static struct search search_for(struct object_store *store, uint32_t module, struct object *object,
				enum verdict (*judge)(struct search *, struct elf_file *))
{
	return (struct search){store, store->workspace->profile.modules.at[module], object,
			       .judge = judge};
}

struct supplement_link {
	const char *path; // empty in the supplement itself
	struct build_id id;
	bool is_standard; // the id is then in the supplement's .debug_sup, and is no build id
};

static struct supplement_link read_supplement_link(const struct elf_file *elf)
{
	const struct elf_section *standard = elf_file_find_section(elf, ".debug_sup");
	const struct elf_section *section =
		standard ?: elf_file_find_section(elf, ".gnu_debugaltlink");
	if (!section)
		return (struct supplement_link){0};
	struct cursor c =
		cursor_over(bytes_slice(elf->image, section->offset, section->size), false);
	cursor_skip(&c, standard ? 3 : 0); // version, and which side this is
	const char *path = cursor_string(&c);
	struct bytes id = standard ? cursor_bytes(&c, cursor_uleb(&c)) : cursor_rest(&c);
	return (struct supplement_link){c.overrun ? NULL : path, build_id_from(id.data, id.size),
					standard};
}

struct supplement_search {
	struct search search;
	struct supplement_link link;
};

static enum verdict judge_supplement(struct search *search, struct elf_file *elf)
{
	struct supplement_link wanted =
		CONTAINER_OF(search, struct supplement_search, search)->link;
	struct build_id id = wanted.is_standard ? read_supplement_link(elf).id : elf->build_id;
	if (build_id_matches(&wanted.id, &id))
		return VERDICT_ACCEPT;
	return search_refuse(search, search_format(search, "%s is another build", elf->path));
}

static void try_supplement_path(struct search *search, const char *debug_path, const char *path)
{
	char resolved[PATH_MAX];
	if (path[0] == '/') {
		search_path(search, "%s%s", search->store->symfs, path);
		search_path(search, "%s", path);
	} else if (realpath(debug_path, resolved)) {
		search_path(search, "%s/%s", search_directory_of(search, resolved), path);
	}
	search_path(search, "%s/%.*s", search_directory_of(search, debug_path),
		    TEXT_ARG(text_base_name(text_of(path))));
	search_debug_dirs_by_name(search, path, "");
	// An unpacked debug package keeps the system's layout below its own directory.
	struct text below = text_of(path);
	if (!text_take_prefix(&below, SYSTEM_DEBUG_DIR))
		return;
	vec_each(directory, &search->store->workspace->options.debug_dirs)
		search_path(search, "%s%s", *directory, below.at);
}

struct pm_error *object_store_supplement(struct object_store *store, uint32_t module,
					 struct elf_file *debug, struct elf_file **ret)
{
	AUTO(object_deinit) struct object object = {OBJECT_MISSING};
	struct supplement_search supplement = {search_for(store, module, &object, judge_supplement),
					       read_supplement_link(debug)};
	struct search *search = &supplement.search;
	const char *path = supplement.link.path;
	*ret = NULL;
	if (!path || !*path)
		return NULL;
	if (!supplement.link.is_standard)
		search->id = supplement.link.id;
	try_supplement_path(search, debug->path, path);
	search_debug_dirs_by_id(search, ".debug");
	search_servers(search, DOWNLOAD_DEBUG_INFO);
	if (!object.elf && !search->error)
		note_warning(&store->workspace->notes,
			     "%s needs %s to name inlined functions, but %s", debug->path, path,
			     object.rejection ?: "that file was not found");
	*ret = object.elf;
	return search->error;
}

static enum verdict judge_split_dwarf(struct search *search, struct elf_file *elf)
{
	return elf_file_find_section(elf, ".debug_info.dwo") ? VERDICT_ACCEPT : VERDICT_REFUSE;
}

struct pm_error *object_store_dwp(struct object_store *store, uint32_t module,
				  struct elf_file **ret)
{
	const struct object *binary, *debug;
	TRY(object_store_binary(store, module, &binary));
	TRY(object_store_debug(store, module, &debug));
	AUTO(object_deinit) struct object object = {OBJECT_MISSING};
	struct search search = search_for(store, module, &object, judge_split_dwarf);
	const char *recorded = search_recorded_path(&search);
	search_debug_dirs_by_name(&search, recorded, ".dwp");
	if (binary->elf)
		search_path(&search, "%s.dwp", binary->elf->path);
	if (debug->elf)
		search_path(&search, "%s.dwp", debug->elf->path);
	search_path(&search, "%s%s.dwp", store->symfs, recorded);
	*ret = object.elf;
	return search.error;
}

struct pm_error *object_store_dwo(struct object_store *store, uint32_t module,
				  const char *directory, const char *name, struct elf_file **ret)
{
	const struct object *debug;
	TRY(object_store_debug(store, module, &debug));
	AUTO(object_deinit) struct object object = {OBJECT_MISSING};
	struct search search = search_for(store, module, &object, judge_split_dwarf);
	const char *path = name[0] == '/' || !directory
				   ? name
				   : search_format(&search, "%s/%s", directory, name);
	search_debug_dirs_by_name(&search, name, "");
	if (path[0] == '/')
		search_path(&search, "%s%s", store->symfs, path);
	search_path(&search, "%s", path);
	if (debug->elf) {
		const char *home = search_directory_of(&search, debug->elf->path);
		search_path(&search, "%s/%s", home, name);
		search_path(&search, "%s/%.*s", home, TEXT_ARG(text_base_name(text_of(name))));
	}
	*ret = object.elf;
	return search.error;
}

static void try_plain_file(const char *path, const char **found)
{
	AUTO(close_descriptor) int fd = *found ? -1 : open_regular(path);
	if (fd >= 0)
		*found = path;
}

struct pm_error *object_store_process_file(struct object_store *store, uint32_t module,
					   const char *path, const char **ret)
{
	struct search search = search_for(store, module, NULL, NULL);
	struct text name = text_base_name(text_of(path));
	*ret = NULL;
	vec_each(directory, &store->workspace->options.debug_dirs)
		try_plain_file(search_format(&search, "%s/%.*s", *directory, TEXT_ARG(name)), ret);
	try_plain_file(search_format(&search, "%s%s", store->symfs, path), ret);
	if (!*store->symfs)
		try_plain_file(search_format(&search, "/proc/%d/root%s", search.module->pid, path),
			       ret);
	return search.error;
}

struct pm_error *object_store_perf_map(struct object_store *store, uint32_t module,
				       const char **ret)
{
	struct search search = search_for(store, module, NULL, NULL);
	int32_t pid = search.module->pid;
	const char *path = search_format(&search, PERF_MAP_PATH, pid);
	TRY(search.error);
	TRY(object_store_process_file(store, module, path, ret));
	if (!*ret && !*store->symfs)
		try_plain_file(search_format(&search, "/proc/%d/root" PERF_MAP_PATH, pid,
					     host_inner_pid(pid)),
			       ret);
	return search.error;
}

struct pm_error *object_store_cached_kallsyms(struct object_store *store, const struct build_id *id,
					      const char **ret)
{
	struct search search = {store};
	char hex[BUILD_ID_TEXT_SIZE];
	*ret = NULL;
	if (!store->cache || !id->size)
		return NULL;
	build_id_format(id, hex);
	const char *entry =
		search_format(&search, "%s/.build-id/%.2s/%s", store->cache, hex, hex + 2);
	try_plain_file(search_format(&search, "%s/kallsyms", entry), ret);
	return search.error;
}
