#include "source/formats.h"

#include <strings.h>

enum {
	HEAD_SIZE = 64 << 10
};

// In the order of detection: those with the surest signs come first.
static const struct source_format *const formats[] = {
	&perf_source_format,	 &core_source_format,  &harvey_source_format, &pprof_source_format,
	&oprofile_source_format, &redox_source_format, &script_source_format, &folded_source_format,
};

static struct pm_error *refuse(enum pm_error_code code, const char *subject, const char *cause)
{
	AUTO(writer_deinit) struct writer names = {0};
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		write_format(&names, "%s%s", i ? ", " : "", formats[i]->name);
	return error_new(code, "%s: %s (%s)", subject, cause, writer_text(&names).at);
}

struct pm_error *source_format_by_name(const char *name, const struct source_format **ret)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		*ret = formats[i];
		if (strcasecmp(formats[i]->name, name) == 0)
			return NULL;
	}
	return refuse(PM_ERROR_ARGUMENT, name, "not one of the input formats");
}

struct pm_error *source_format_find(struct input *input, const char *from,
				    const struct source_format **ret)
{
	if (from)
		TRY(source_format_by_name(from, ret));
	if (input->is_directory) {
		if (from && *ret != &perf_source_format)
			return error_new(PM_ERROR_BAD_DATA, "%s: a directory", input->name);
		*ret = &perf_source_format;
		return NULL;
	}
	if (from)
		return NULL;
	TRY(input_fill(input, HEAD_SIZE));
	struct text head = {(const char *)input->window.data, MIN(input->window.size, HEAD_SIZE)};
	if (!head.length)
		return error_new(PM_ERROR_BAD_DATA, "%s: the file is empty", input->name);
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		*ret = formats[i];
		if (formats[i]->detect(head))
			return NULL;
	}
	if (text_starts_with(head, "\177ELF"))
		return error_new(PM_ERROR_BAD_DATA,
				 "%s: an ELF file, not a profile; pass a program with --elf",
				 input->name);
	return refuse(PM_ERROR_BAD_DATA, input->name,
		      "not a profile in any format that profmill reads");
}
