#include "symbolize/loader.h"

#include "base/workers.h"

// One of the three kinds of work.
struct task {
	uint64_t order; // the longest tasks go first, so that all threads end together
	struct listing_file *listing;
	struct module_names *names;
	struct elf_file *elf;
	const struct elf_section *section;
};

struct plan {
	VEC(struct task) tasks;
	struct id_map planned; // listings and sections, which modules may share, by address
};

static void plan_deinit(struct plan *plan)
{
	vec_free(&plan->tasks);
	id_map_deinit(&plan->planned);
}

static bool plan_once(struct plan *plan, const void *subject, struct task task)
{
	return id_map_get(&plan->planned, (uintptr_t)subject) != NO_ID ||
	       (id_map_set(&plan->planned, (uintptr_t)subject, 0) && vec_push(&plan->tasks, task));
}

static bool plan_sections(struct plan *plan, struct elf_file *elf)
{
	for (enum dwarf_section i = 0; elf && i < DEBUG_SECTION_COUNT; i++) {
		const struct elf_section *section = dwarf_section_in(elf, i, false);
		if (section && elf_section_is_compressed(section) &&
		    !plan_once(plan, section,
			       (struct task){~section->size, .elf = elf, .section = section}))
			return false;
	}
	return true;
}

static bool plan_module(struct plan *plan, struct module_names *names)
{
	struct listing_file *listing = names->kallsyms.candidates[0];
	if (listing && !listing->is_read && !plan_once(plan, listing, (struct task){0, listing}))
		return false;
	if (names->has_elf_symbols &&
	    !vec_push(&plan->tasks, (struct task){UINT64_MAX, NULL, names}))
		return false;
	return plan_sections(plan, names->debug_files.elf) &&
	       plan_sections(plan, names->debug_files.supplement);
}

static struct pm_error *run_task(void *context, size_t index)
{
	const struct task *task = &((struct plan *)context)->tasks.at[index];
	if (task->listing)
		return listing_file_read_quietly(task->listing);
	if (task->names) {
		module_names_read(task->names);
		return NULL;
	}
	// Damage shows again when the section is used, and is reported then.
	struct bytes inflated;
	return error_if_fatal(elf_file_section_bytes(task->elf, task->section, &inflated));
}

struct pm_error *load_modules(struct module_names *const *modules, size_t count, unsigned jobs)
{
	AUTO(plan_deinit) struct plan plan = {0};
	for (size_t i = 0; i < count; i++) {
		TRY(module_names_locate(modules[i]));
		TRY_ALLOC(plan_module(&plan, modules[i]));
	}
	TRY_ALLOC(vec_sort_by_key(&plan.tasks));
	TRY(workers_run(jobs, plan.tasks.count, run_task, &plan));
	for (size_t i = 0; i < count; i++)
		TRY(module_names_finish(modules[i]));
	return NULL;
}
