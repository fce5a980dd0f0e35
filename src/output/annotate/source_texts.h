// The lines of source files. Each file is read once, when it is first asked for.
#pragma once

#include "base/error.h"
#include "base/string_table.h"

struct source_text {
	bool is_found;
	int64_t modified;	// seconds since 1970
	VEC(struct text) lines; // without their ends, and with tabs turned into blanks
};

// Set MAPS, and leave the rest zero.
struct source_texts {
	const string_vec *maps; // the values of --source-map, OLD=NEW; may be NULL
	struct string_table paths;
	VEC(struct source_text *) files; // by path
	struct arena storage;
};

// An error unless each of MAPS has the form OLD=NEW.
struct pm_error *source_maps_check(const string_vec *maps);

// PATH is as recorded. Not finding the file is no error. RET lasts as long as TEXTS.
struct pm_error *source_texts_get(struct source_texts *texts, const char *path,
				  const struct source_text **ret);

// LINE counts from 1. Gives an empty text if the file has no such line.
static inline struct text source_text_line(const struct source_text *file, uint32_t line)
{
	return line && line <= file->lines.count ? file->lines.at[line - 1] : text_of("");
}

void source_texts_deinit(struct source_texts *texts);
