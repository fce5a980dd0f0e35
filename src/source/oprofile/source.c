#include "source/formats.h"

static bool oprofile_detect(struct text head)
{
	return false;
}

static struct pm_error *oprofile_open(struct input *input, const struct source_options *options,
				      struct workspace *workspace, struct source **ret)
{
	return error_new(PM_ERROR_UNSUPPORTED, "the oprofile reader is not written yet");
}

const struct source_format oprofile_source_format = {"oprofile", oprofile_detect, oprofile_open};
