#include "source/formats.h"

static bool harvey_detect(struct text head)
{
	return false;
}

static struct pm_error *harvey_open(struct input *input, const struct source_options *options,
				    struct workspace *workspace, struct source **ret)
{
	return error_new(PM_ERROR_UNSUPPORTED, "the harvey reader is not written yet");
}

const struct source_format harvey_source_format = {"harvey", harvey_detect, harvey_open};
