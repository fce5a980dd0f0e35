#include "source/image.h"

struct module image_from_options(const struct name_options *options, const char *fallback_name)
{
	struct module module = {MODULE_IMAGE, .symbols_path = options->symbols};
	if (options->elves.count) {
		module.elf_path = options->elves.at[0].path;
		module.bias = options->elves.at[0].offset;
	}
	module.path = module.elf_path ?: fallback_name;
	if (!module.elf_path && !module.symbols_path)
		module.kind = MODULE_SUPPLIED;
	return module;
}

struct pm_error *image_map(struct profile *profile, int32_t pid, struct module module,
			   struct event *ret)
{
	*ret = (struct event){EVENT_MAPPING, pid, .mapping = {0, UINT64_MAX}};
	TRY_ID(ret->mapping.module = profile_module(profile, &module));
	return NULL;
}

void image_remark_if_unnamed(const struct workspace *workspace, const struct input *input)
{
	if (!workspace->options.elves.count && !workspace->options.symbols)
		note_remark(
			&workspace->notes,
			"%s: it holds only addresses; --elf KERNEL or --symbols FILE names them",
			input->name);
}
