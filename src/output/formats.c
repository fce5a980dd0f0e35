#include "output/formats.h"

#include <strings.h>

static const struct output_format *const formats[] = {
	&html_output_format,   &svg_output_format,     &folded_output_format,
	&script_output_format, &firefox_output_format, &firefox_gzip_output_format,
	&pprof_output_format,  &perf_output_format,
};

bool path_has_suffix(const char *path, const char *suffix)
{
	size_t length = strlen(path), wanted = strlen(suffix);
	return length >= wanted && strcasecmp(path + length - wanted, suffix) == 0;
}

// A format goes by its name, and by its suffix with or without the dot.
static bool is_called(const struct output_format *format, const char *name)
{
	return strcasecmp(name, format->name) == 0 ||
	       strcasecmp(name + (name[0] == '.'), format->suffix + 1) == 0;
}

struct pm_error *output_format_find(const char *name, const char *path,
				    const struct output_format **ret)
{
	AUTO(writer_deinit) struct writer known = {0};
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		*ret = formats[i];
		if (name ? is_called(formats[i], name) : path_has_suffix(path, formats[i]->suffix))
			return NULL;
		write_format(&known, "%s%s", i ? ", " : "",
			     name ? formats[i]->name : formats[i]->suffix);
	}
	if (name)
		return error_new(PM_ERROR_ARGUMENT, "--to %s: not one of the output formats (%s)",
				 name, writer_text(&known).at);
	return error_new(PM_ERROR_ARGUMENT, "%s: cannot tell the format; use --to, or a suffix: %s",
			 strcmp(path, "-") ? path : "standard output", writer_text(&known).at);
}
