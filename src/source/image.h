// The one program that a source without mappings is named by: what --elf and --symbols give.
#pragma once

#include "base/input.h"
#include "model/event.h"
#include "model/workspace.h"

// FALLBACK_NAME is for when neither is given. The result's strings last as long as the job.
struct module image_from_options(const struct name_options *options, const char *fallback_name);

// Adds MODULE, and makes RET the event that maps it over all of PID's addresses.
struct pm_error *image_map(struct profile *profile, int32_t pid, struct module module,
			   struct event *ret);

// Says so if there is nothing to name a kernel's addresses with.
void image_remark_if_unnamed(const struct workspace *workspace, const struct input *input);
