#include "symbolize/listing_files.h"

#include "object/elf_file.h"

struct pm_error *listing_files_get(struct listing_files *set, const char *path,
				   const char *reference_symbol, struct listing_file **ret)
{
	vec_each(file, &set->files) {
		*ret = *file;
		if (strcmp((*file)->path, path) == 0 &&
		    strcmp((*file)->reference_symbol ?: "", reference_symbol ?: "") == 0)
			return NULL;
	}
	AUTO_FREE struct listing_file *file = calloc(1, sizeof(*file));
	TRY_ALLOC(file && vec_push(&set->files, file));
	file->path = path;
	file->reference_symbol = reference_symbol;
	*ret = TAKE(file);
	return NULL;
}

void listing_files_deinit(struct listing_files *set)
{
	vec_each(file, &set->files) {
		pm_error_free(background_finish(&(*file)->reader));
		symbol_listing_deinit(&(*file)->listing);
		free(*file);
	}
	vec_free(&set->files);
}

struct pm_error *listing_file_read(struct listing_file *file, const struct notes *notes)
{
	if (file->is_read || file->reader.task)
		return listing_file_read_quietly(file);
	file->is_read = true;
	OWNED(input_close) struct input *input = NULL;
	TRY(input_open(file->path, notes, &input));
	if (!input->is_directory)
		TRY(symbol_listing_read(&file->listing, input, file->reference_symbol));
	if (!file->listing.main.symbols.count && !file->listing.modules.count)
		return error_new(PM_ERROR_BAD_DATA,
				 "%s: has no symbols; expected the output of nm, or kallsyms",
				 input->name);
	return NULL;
}

static struct pm_error *read_found(void *context, size_t index)
{
	struct listing_file *file = context;
	OWNED(input_close) struct input *input = NULL;
	struct pm_error *error = input_open_regular(file->path, NULL, &input);
	if (!error)
		error = symbol_listing_read(&file->listing, input, file->reference_symbol);
	if (error)
		symbol_listing_deinit(&file->listing);
	return error_if_fatal(error);
}

struct pm_error *listing_file_read_quietly(struct listing_file *file)
{
	if (file->is_read)
		return NULL;
	file->is_read = true;
	return file->reader.task ? background_finish(&file->reader) : read_found(file, 0);
}

void listing_file_read_ahead(struct listing_file *file)
{
	if (!file->is_read && !file->reader.task)
		background_start(&file->reader, read_found, file);
}
