#include "source/formats.h"

static bool redox_detect(struct text head)
{
	return false;
}

static struct pm_error *redox_open(struct input *input, const struct source_options *options,
				   struct workspace *workspace, struct source **ret)
{
	return error_new(PM_ERROR_UNSUPPORTED, "the redox reader is not written yet");
}

const struct source_format redox_source_format = {"redox", redox_detect, redox_open};
