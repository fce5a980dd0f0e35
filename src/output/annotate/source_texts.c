#include "output/annotate/source_texts.h"

#include "base/bounds.h"
#include "base/lines.h"
#include "base/writer.h"
#include "object/elf_file.h"

enum {
	TAB_WIDTH = 8
};

struct pm_error *source_maps_check(const string_vec *maps)
{
	vec_each(map, maps) {
		if (!strchr(*map, '='))
			return error_new(PM_ERROR_ARGUMENT,
					 "--source-map wants OLD=NEW, such as /build=., not '%s'",
					 *map);
	}
	return NULL;
}

// OLD must cover whole components of PATH. An empty OLD stands for the start of any path.
static bool write_mapped(struct writer *out, const char *map, const char *path)
{
	struct text replacement = text_of(map), old = text_take_until(&replacement, '=');
	text_take_suffix(&old, "/");
	if (strncmp(path, old.at, old.length) != 0)
		return false;
	const char *rest = path + old.length;
	if (old.length && *rest && *rest != '/')
		return false;
	write_text(out, replacement);
	write_string(out, replacement.length && *rest ? "/" : "");
	write_string(out, rest + (*rest == '/'));
	return true;
}

static void write_without_tabs(struct writer *out, struct text line)
{
	while (line.length) {
		bool has_tab = memchr(line.at, '\t', line.length);
		write_text(out, text_take_until(&line, '\t'));
		write_repeated(out, ' ', has_tab ? TAB_WIDTH - out->size % TAB_WIDTH : 0);
	}
}

static struct pm_error *read_file(struct source_texts *texts, const char *path,
				  struct source_text *file)
{
	OWNED(input_close) struct input *input = NULL;
	AUTO(writer_deinit) struct writer expanded = {0};
	TRY(input_open_regular(path, NULL, &input));
	// The path comes from the profiled program, and may name anything that is readable.
	if (!input->is_mapped || input->window.size > LIMIT_SOURCE_BYTES)
		return NULL;
	file->is_found = true;
	file->modified = input->file.modified;
	for (struct line_reader lines = {input};; expanded.size = 0) {
		struct text line;
		TRY(lines_next(&lines, &line));
		if (!line.at)
			return NULL;
		write_without_tabs(&expanded, line);
		line = writer_text(&expanded);
		TRY_ALLOC(!expanded.failure && (line.at = arena_text(&texts->storage, line)));
		while (file->lines.count < lines.number)
			TRY_ALLOC(vec_push(&file->lines, text_of("")));
		vec_last(&file->lines) = line;
	}
}

static struct pm_error *find_file(struct source_texts *texts, const char *path,
				  struct source_text *file)
{
	for (size_t i = 0; texts->maps && i < texts->maps->count && !file->is_found; i++) {
		AUTO(writer_deinit) struct writer mapped = {0};
		if (write_mapped(&mapped, texts->maps->at[i], path))
			TRY(error_if_fatal(read_file(texts, writer_text(&mapped).at, file)));
		TRY_ALLOC(!mapped.failure);
	}
	return file->is_found ? NULL : error_if_fatal(read_file(texts, path, file));
}

struct pm_error *source_texts_get(struct source_texts *texts, const char *path,
				  const struct source_text **ret)
{
	uint32_t id = string_table_intern(&texts->paths, text_of(path));
	TRY_ALLOC(id != NO_ID && vec_extend(&texts->files, (size_t)id + 1, 0));
	struct source_text **file = &texts->files.at[id];
	if (!*file) {
		TRY_ALLOC(*file = arena_copy(&texts->storage, &(struct source_text){0},
					     sizeof(**file)));
		TRY(find_file(texts, path, *file));
	}
	*ret = *file;
	return NULL;
}

void source_texts_deinit(struct source_texts *texts)
{
	vec_each(file, &texts->files) {
		if (*file)
			vec_free(&(*file)->lines);
	}
	vec_free(&texts->files);
	string_table_deinit(&texts->paths);
	arena_deinit(&texts->storage);
}
