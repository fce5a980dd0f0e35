#include "source/named_module.h"

static bool is_kernel_path(struct text path)
{
	struct text name = text_base_name(path);
	if (text_starts_with(name, "vmlinux") || text_ends_with(name, ".ko") ||
	    text_find(name, ".ko."))
		return true;
	// perf puts a kernel module's name in brackets, and the kernel does so for a few user
	// ranges.
	static const char *const user_ranges[] = {"[vdso",     "[heap",	  "[stack", "[anon",
						  "[vsyscall", "[JIT",	  "[jit",   "[vectors",
						  "[sigpage",  "[uprobes"};
	for (size_t i = 0; i < ARRAY_SIZE(user_ranges); i++) {
		if (text_starts_with(path, user_ranges[i]))
			return false;
	}
	return text_starts_with(path, "[");
}

uint32_t module_by_path(struct profile *profile, struct text path, struct module template)
{
	if (!path.length || text_is(path, UNKNOWN_NAME))
		return NO_MODULE;
	AUTO_FREE char *terminated = strndup(path.at, path.length);
	if (!terminated)
		return NO_ID;
	struct text name = text_base_name(path);
	template.path = terminated;
	template.is_kernel = is_kernel_path(path);
	if (text_starts_with(name, "perf-") && text_ends_with(name, ".map"))
		template.kind = MODULE_JIT;
	else if (template.is_kernel || text_starts_with(path, "["))
		template.kind = MODULE_SUPPLIED;
	return profile_module(profile, &template);
}
