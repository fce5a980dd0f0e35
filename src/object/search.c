#include "object/search.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

void search_fail(struct search *search, struct pm_error *error)
{
	if (error && !search->error)
		search->error = TAKE(error);
	search->done |= search->error != NULL;
	pm_error_free(error);
}

__attribute__((format(printf, 2, 0))) static const char *
keep_formatted(struct search *search, const char *format, va_list arguments)
{
	// What is cut to fit is still too long to be a path, so no other file is opened by mistake.
	char text[2 * PATH_MAX];
	vsnprintf(text, sizeof(text), format, arguments);
	const char *kept = arena_text(&search->store->storage, text_of(text));
	if (!kept)
		search_fail(search, error_no_memory());
	return kept ?: "";
}

const char *search_format(struct search *search, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	const char *text = keep_formatted(search, format, arguments);
	va_end(arguments);
	return text;
}

const char *search_directory_of(struct search *search, const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? search_format(search, "%.*s", (int)(slash - path), path) : ".";
}

const char *search_recorded_path(struct search *search)
{
	struct text path = text_of(search->module->path);
	return text_take_suffix(&path, " (deleted)") ? search_format(search, "%.*s", TEXT_ARG(path))
						     : path.at;
}

enum verdict search_refuse(struct search *search, const char *reason)
{
	if (search->object->outcome == OBJECT_MISSING) {
		search->object->outcome = OBJECT_MISMATCH;
		search->object->rejection = reason;
	}
	return VERDICT_REFUSE;
}

static enum verdict judge(struct search *search, struct elf_file *elf)
{
	if (!search->id.size || build_id_matches(&search->id, &elf->build_id))
		return search->judge(search, elf);
	char found[BUILD_ID_TEXT_SIZE], wanted[BUILD_ID_TEXT_SIZE];
	return search_refuse(
		search,
		search_format(search, "%s is another build: its build id is %s, not %s", elf->path,
			      elf->build_id.size ? build_id_format(&elf->build_id, found)
						 : "absent",
			      build_id_format(&search->id, wanted)));
}

bool search_offer(struct search *search, struct elf_file *elf)
{
	enum verdict verdict = search->done ? VERDICT_REFUSE : judge(search, elf);
	if (verdict == VERDICT_REFUSE || (verdict == VERDICT_FALLBACK && search->object->elf))
		return false;
	search->object->elf = elf;
	search->object->outcome = OBJECT_FOUND;
	search->done |= verdict == VERDICT_ACCEPT;
	return true;
}

// Takes over the result of opening a file.
static void consider(struct search *search, struct pm_error *error, struct elf_file *elf)
{
	__auto_type found = &search->store->found;
	if (!error && !vec_reserve(found, found->count + 1))
		error = error_no_memory();
	if (!error && search_offer(search, elf))
		found->at[found->count++] = TAKE(elf);
	elf_file_close(elf);
	if (!error || error->code == PM_ERROR_NO_MEMORY) {
		search_fail(search, error);
		return;
	}
	bool is_absent = error->code == PM_ERROR_SYSTEM &&
			 (error->system_code == ENOENT || error->system_code == ENOTDIR ||
			  error->system_code == EISDIR);
	if (!is_absent && !search->object->rejection)
		search->object->rejection = search_format(search, "%s", error->message);
	pm_error_free(error);
}

static bool was_tried(const struct search *search, const char *path)
{
	vec_each(tried, &search->object->looked_in) {
		if (strcmp(*tried, path) == 0)
			return true;
	}
	return false;
}

void search_path(struct search *search, const char *format, ...)
{
	if (search->done)
		return;
	va_list arguments;
	va_start(arguments, format);
	const char *path = keep_formatted(search, format, arguments);
	va_end(arguments);
	if (was_tried(search, path))
		return;
	struct elf_file *elf = NULL;
	struct pm_error *error = vec_push(&search->object->looked_in, path)
					 ? elf_file_open(path, &elf)
					 : error_no_memory();
	consider(search, error, elf);
}

void search_image(struct search *search, const char *name, struct bytes image)
{
	if (search->done || !image.size)
		return;
	struct elf_file *elf = NULL;
	struct pm_error *error = elf_file_open_memory(name, image, &elf);
	consider(search, error, elf);
}

// Old recordings pad an id of 8 or 16 bytes to 20, but files are kept under the true one.
static struct build_id without_padding(struct build_id id)
{
	static const uint8_t zeros[12];
	if (id.size == 20 && memcmp(id.bytes + 8, zeros, 12) == 0)
		id.size = 8;
	else if (id.size == 20 && memcmp(id.bytes + 16, zeros, 4) == 0)
		id.size = 16;
	return id;
}

void search_by_id(struct search *search, const char *directory, const char *suffix)
{
	if (!search->id.size || !directory)
		return;
	char hex[BUILD_ID_TEXT_SIZE];
	struct build_id forms[] = {without_padding(search->id), search->id};
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		build_id_format(&forms[i], hex);
		search_path(search, "%s/.build-id/%.2s/%s%s", directory, hex, hex + 2, suffix);
	}
}

void search_debug_dirs_by_id(struct search *search, const char *suffix)
{
	vec_each(directory, &search->store->workspace->options.debug_dirs)
		search_by_id(search, *directory, suffix);
	search_by_id(search, search_format(search, "%s" SYSTEM_DEBUG_DIR, search->store->symfs),
		     suffix);
	search_by_id(search, SYSTEM_DEBUG_DIR, suffix);
}

void search_debug_dirs_by_name(struct search *search, const char *path, const char *suffix)
{
	struct text name = text_base_name(text_of(path));
	vec_each(directory, &search->store->workspace->options.debug_dirs)
		search_path(search, "%s/%.*s%s", *directory, TEXT_ARG(name), suffix);
}

void search_servers(struct search *search, enum download what)
{
	if (search->done || !search->store->debuginfod || !search->id.size)
		return;
	struct build_id id = without_padding(search->id);
	AUTO_FREE char *path = NULL;
	search_fail(search, debuginfod_download(search->store->debuginfod, what, &id, &path));
	if (path)
		search_path(search, "%s", path);
	else if (!vec_push(&search->object->looked_in, "debuginfod"))
		search_fail(search, error_no_memory());
}
