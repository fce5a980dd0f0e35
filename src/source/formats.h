// The formats that can be read, and telling them apart.
#pragma once

#include "model/source.h"

extern const struct source_format perf_source_format;
extern const struct source_format core_source_format;
extern const struct source_format harvey_source_format;
extern const struct source_format oprofile_source_format;
extern const struct source_format redox_source_format;
extern const struct source_format pprof_source_format;
extern const struct source_format script_source_format;
extern const struct source_format folded_source_format;

// The format called FROM, or, if that is NULL, the one that INPUT is in. Consumes nothing.
struct pm_error *source_format_find(struct input *input, const char *from,
				    const struct source_format **ret);

// An error unless NAME is a format's.
struct pm_error *source_format_by_name(const char *name, const struct source_format **ret);
