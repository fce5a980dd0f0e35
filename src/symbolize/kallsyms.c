#include "symbolize/kallsyms.h"

#include <limits.h>
#include <stdio.h>

#include "object/companions.h"
#include "object/host.h"

#define LIVE_KALLSYMS "/proc/kallsyms"
#define LIVE_NOTES "/sys/kernel/notes"

enum {
	MODULE_NAME_SIZE = 64,
	// A loadable module's first function lies within this many bytes of its start.
	MODULE_HEAD = 4096,
};

// Where several inputs are read, each one's kernel comes before its loadable modules.
static const struct module *kernel_of(const struct profile *profile, uint32_t module)
{
	for (size_t i = 0, count = profile->modules.count; i < count; i++) {
		const struct module *candidate = profile->modules.at[(module + count - i) % count];
		if (candidate->kind == MODULE_KERNEL)
			return candidate;
	}
	return NULL;
}

static bool may_be_running(const struct module *kernel, const struct origin *origin)
{
	if (!kernel->build_id.size)
		return !origin->kernel_release || host_has_release(origin->kernel_release);
	struct build_id running = host_build_id(LIVE_NOTES);
	return build_id_matches(&kernel->build_id, &running);
}

struct pm_error *kallsyms_choose(struct workspace *workspace, struct listing_files *listings,
				 uint32_t module, struct kallsyms_choice *ret)
{
	const struct module *kernel = kernel_of(&workspace->profile, module);
	*ret = (struct kallsyms_choice){kernel};
	if (!kernel)
		return NULL;
	struct listing_file **next = ret->candidates;
	const char *reference = kernel->reference_symbol ?: "_text";
	const char *path = kernel->symbols_path ?: workspace->options.symbols;
	ret->is_named_by_user = path;
	if (path) {
		TRY(listing_files_get(listings, path, reference, next));
		return listing_file_read(*next, &workspace->notes);
	}
	// The copy comes first because the kernel takes long to print the original.
	TRY(object_store_cached_kallsyms(workspace->objects, &kernel->build_id, &path));
	if (path)
		TRY(listing_files_get(listings, path, reference, next++));
	ret->is_from_other_kernel = !may_be_running(kernel, &workspace->profile.origin);
	if (!ret->is_from_other_kernel)
		TRY(listing_files_get(listings, LIVE_KALLSYMS, reference, next));
	return NULL;
}

static struct kallsyms_result fit_kernel(const struct kallsyms_choice *choice,
					 struct symbol_listing *listing)
{
	const struct module *kernel = choice->kernel;
	bool is_placed = kernel->reference_address && listing->reference_address;
	uint64_t slide = is_placed ? kernel->reference_address - listing->reference_address : 0;
	if (!listing->main.symbols.count)
		return (struct kallsyms_result){NAMES_MISSING_FILE};
	if (!listing->has_addresses || (!is_placed && !choice->is_named_by_user))
		return (struct kallsyms_result){NAMES_HIDDEN};
	// One release name may cover many builds, so without an id it takes the same boot.
	if (slide && !kernel->build_id.size && !choice->is_named_by_user)
		return (struct kallsyms_result){NAMES_MISMATCH};
	return (struct kallsyms_result){NAMES_READ, &listing->main, slide};
}

// From "[snd_hda]" or ".../snd-hda.ko.xz".
static struct text tag_of(const struct module *module, char tag[MODULE_NAME_SIZE])
{
	struct text name = text_base_name(text_of(module->path));
	text_take_prefix(&name, "[");
	size_t length = MIN(strcspn(name.at, "]."), MODULE_NAME_SIZE - 1);
	for (size_t i = 0; i < length; i++)
		tag[i] = name.at[i] == '-' ? '_' : name.at[i];
	tag[length] = 0;
	return (struct text){tag, length};
}

static bool is_other_build_loaded(const struct module *module, const char *tag)
{
	char path[PATH_MAX];
	snprintf(path, sizeof(path), "/sys/module/%s/notes/.note.gnu.build-id", tag);
	struct build_id loaded = host_build_id(path);
	return module->build_id.size && loaded.size &&
	       !build_id_matches(&module->build_id, &loaded);
}

static bool starts_at(const struct symbol_table *symbols, uint64_t start)
{
	vec_each(symbol, &symbols->symbols) {
		if (symbol->name)
			return symbol->start - start < MODULE_HEAD;
	}
	return false;
}

static struct kallsyms_result fit_module(const struct kallsyms_choice *choice,
					 struct listing_file *file, const struct module *module)
{
	struct kallsyms_result kernel = fit_kernel(choice, &file->listing);
	if (kernel.outcome != NAMES_READ)
		return kernel;
	char tag[MODULE_NAME_SIZE];
	struct symbol_table *symbols = symbol_listing_module(&file->listing, tag_of(module, tag));
	if (!symbols)
		return (struct kallsyms_result){NAMES_MISSING_FILE};
	bool is_live = strcmp(file->path, LIVE_KALLSYMS) == 0;
	if (kernel.slide || !starts_at(symbols, module->start) ||
	    (is_live && is_other_build_loaded(module, tag)))
		return (struct kallsyms_result){NAMES_MISMATCH};
	return (struct kallsyms_result){NAMES_READ, symbols};
}

static void warn_of_other_kernel(const struct notes *notes, const struct module *kernel)
{
	struct build_id running = host_build_id(LIVE_NOTES);
	char found[BUILD_ID_TEXT_SIZE], wanted[BUILD_ID_TEXT_SIZE];
	if (kernel->build_id.size)
		note_warning(notes,
			     LIVE_KALLSYMS " is another build: its build id is %s, not %s; it was "
					   "not used",
			     running.size ? build_id_format(&running, found) : "unknown",
			     build_id_format(&kernel->build_id, wanted));
	else
		note_warning(notes,
			     LIVE_KALLSYMS " is from another kernel or another boot than the "
					   "recording; it was not used");
}

struct pm_error *kallsyms_resolve(struct workspace *workspace, const struct kallsyms_choice *choice,
				  uint32_t module, struct kallsyms_result *ret)
{
	const struct module *wanted = workspace->profile.modules.at[module];
	*ret = (struct kallsyms_result){choice->is_from_other_kernel ? NAMES_MISMATCH
								     : NAMES_MISSING_FILE};
	for (size_t i = 0; i < ARRAY_SIZE(choice->candidates) && !ret->symbols; i++) {
		struct listing_file *file = choice->candidates[i];
		if (!file)
			break;
		TRY(listing_file_read_quietly(file));
		*ret = wanted == choice->kernel ? fit_kernel(choice, &file->listing)
						: fit_module(choice, file, wanted);
	}
	if (wanted == choice->kernel && ret->outcome == NAMES_MISMATCH)
		warn_of_other_kernel(&workspace->notes, wanted);
	return NULL;
}
