// Keeps each module's tables and the rules worked out so far.
#include "unwind/unwinder.h"

#include "unwind/drafter.h"

struct module_rules {
	struct tables tables;	// without an ELF file if the module has none
	enum stack_end cause;	// why it has none
	struct id_map rules[2]; // by method, then by address
};

struct unwinder {
	struct workspace *workspace;
	VEC(struct module_rules *) modules;
	struct rule_table rules;
};

struct pm_error *unwinder_create(struct workspace *workspace, struct unwinder **ret)
{
	TRY_ALLOC(*ret = calloc(1, sizeof(**ret)));
	(*ret)->workspace = workspace;
	return NULL;
}

void unwinder_destroy(struct unwinder *unwinder)
{
	if (!unwinder)
		return;
	vec_each(module, &unwinder->modules) {
		if (!*module)
			continue;
		tables_deinit(&(*module)->tables);
		id_map_deinit(&(*module)->rules[UNWIND_DWARF]);
		id_map_deinit(&(*module)->rules[UNWIND_FRAME_POINTERS]);
		free(*module);
	}
	vec_free(&unwinder->modules);
	rule_table_deinit(&unwinder->rules);
	free(unwinder);
}

static struct pm_error *open_module(struct workspace *workspace, uint32_t id,
				    struct module_rules *module)
{
	enum module_kind kind = workspace->profile.modules.at[id]->kind;
	module->cause = kind == MODULE_NONE ? END_UNMAPPED : END_NO_UNWIND_INFO;
	if (kind != MODULE_FILE && kind != MODULE_VDSO && kind != MODULE_IMAGE)
		return NULL;
	const struct object *binary;
	TRY(object_store_binary(workspace->objects, id, &binary));
	if (binary->outcome == OBJECT_MISSING)
		module->cause = END_MISSING_BINARY;
	if (binary->outcome == OBJECT_MISMATCH)
		module->cause = END_BUILD_ID_MISMATCH;
	module->tables = (struct tables){workspace, id, binary->elf};
	return binary->elf ? tables_load(&module->tables) : NULL;
}

static struct pm_error *find_module(struct unwinder *unwinder, uint32_t id,
				    struct module_rules **ret)
{
	TRY_ALLOC(vec_extend(&unwinder->modules, (size_t)id + 1, 0));
	*ret = unwinder->modules.at[id];
	if (*ret)
		return NULL;
	TRY_ALLOC(*ret = unwinder->modules.at[id] = calloc(1, sizeof(**ret)));
	return open_module(unwinder->workspace, id, *ret);
}

static struct draft draft_without_file(const struct arch *arch, enum stack_end cause)
{
	// Register windows need no tables, and so lead through a chip's ROM.
	bool is_unmapped = cause == END_UNMAPPED;
	return (struct draft){.kind = arch->has_register_windows ? RULE_WINDOW : RULE_GUESS,
			      .flags = is_unmapped ? 0 : RULE_CODE_UNSEEN,
			      .cause = cause};
}

static struct pm_error *find_rule(struct unwinder *unwinder, const struct arch *arch,
				  enum unwind_method method, uint32_t id, uint64_t address,
				  const struct rule **ret)
{
	struct module_rules *module;
	TRY(find_module(unwinder, id, &module));
	const struct elf_file *elf = module->tables.elf;
	uint64_t elf_address;
	bool has_code =
		elf && elf->machine == arch->machine && elf->is_64bit == (arch->word_size == 8) &&
		object_store_elf_address(unwinder->workspace->objects, id, address, &elf_address);
	// One entry serves all of a module that has no code to show.
	uint64_t key = has_code ? address : UINT64_MAX;
	uint32_t rule = id_map_get(&module->rules[method], key);
	if (rule == NO_ID) {
		struct draft draft = draft_without_file(arch, module->cause);
		if (has_code)
			TRY(draft_rule(&module->tables, arch, method, elf_address, &draft));
		TRY_ID(rule = rule_table_intern(&unwinder->rules, arch, &draft));
		TRY_ALLOC(id_map_set(&module->rules[method], key, rule));
	}
	*ret = unwinder->rules.rules.at[rule];
	return NULL;
}

struct pm_error *unwinder_rule(struct unwinder *unwinder, const struct arch *arch, uint32_t module,
			       uint64_t address, const struct rule **ret)
{
	return find_rule(unwinder, arch, UNWIND_DWARF, module, address, ret);
}

struct pm_error *unwinder_frame_pointer_rule(struct unwinder *unwinder, const struct arch *arch,
					     uint32_t module, uint64_t address,
					     const struct rule **ret)
{
	return find_rule(unwinder, arch, UNWIND_FRAME_POINTERS, module, address, ret);
}
