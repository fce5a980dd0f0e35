#include "symbolize/symbolizer.h"

#include "base/bounds.h"
#include "base/workers.h"
#include "symbolize/loader.h"
#include "symbolize/spelling.h"

// Names and files stay in place while their module is open, so their addresses identify them.
struct known_module {
	struct module_names names;
	struct id_map functions; // from a raw name to a function
	struct id_map symbols;	 // from a raw name to a string
	struct id_map paths;	 // from a source_file to a string
	uint32_t unnamed;	 // a function, or NO_ID until it is needed
	bool is_queued, is_expected;
};

struct symbolizer {
	struct workspace *workspace;
	VEC(struct known_module *) modules; // by id; NULL until needed
	struct listing_files listings;
	struct writer scratch;
	source_frame_vec chain;
	VEC(struct frame) frames;
};

struct pm_error *symbolizer_create(struct workspace *workspace, struct symbolizer **ret)
{
	*ret = calloc(1, sizeof(**ret));
	TRY_ALLOC(*ret);
	(*ret)->workspace = workspace;
	return NULL;
}

void symbolizer_destroy(struct symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	vec_each(module, &symbolizer->modules) {
		if (!*module)
			continue;
		module_names_deinit(&(*module)->names);
		id_map_deinit(&(*module)->functions);
		id_map_deinit(&(*module)->symbols);
		id_map_deinit(&(*module)->paths);
		free(*module);
	}
	vec_free(&symbolizer->modules);
	vec_free(&symbolizer->chain);
	vec_free(&symbolizer->frames);
	listing_files_deinit(&symbolizer->listings);
	writer_deinit(&symbolizer->scratch);
	free(symbolizer);
}

static struct known_module *find_module(const struct symbolizer *symbolizer, uint32_t id)
{
	return id < symbolizer->modules.count ? symbolizer->modules.at[id] : NULL;
}

// NULL when memory runs out.
static struct known_module *get_module(struct symbolizer *symbolizer, uint32_t id)
{
	struct known_module *module = find_module(symbolizer, id);
	if (module || !vec_extend(&symbolizer->modules, (size_t)id + 1, 0))
		return module;
	module = calloc(1, sizeof(*module));
	if (!module)
		return NULL;
	struct workspace *workspace = symbolizer->workspace;
	module->names = (struct module_names){workspace, &symbolizer->listings, id};
	module->names.is_verbatim = workspace->profile.modules.at[id]->kind == MODULE_JIT;
	module->unnamed = NO_ID;
	symbolizer->modules.at[id] = module;
	return module;
}

// Turns what was written to the scratch buffer into a string, and empties the buffer.
static uint32_t take_scratch(struct symbolizer *symbolizer)
{
	struct text text = writer_text(&symbolizer->scratch);
	symbolizer->scratch.size = 0;
	return symbolizer->scratch.failure ? NO_ID
					   : profile_string(&symbolizer->workspace->profile, text);
}

static uint32_t spell(struct symbolizer *symbolizer, const struct known_module *module,
		      struct text symbol, unsigned flags)
{
	flags |= symbolizer->workspace->options.no_demangle ? SPELL_MANGLED : 0;
	flags |= module->names.is_verbatim ? SPELL_VERBATIM : 0;
	write_spelling(&symbolizer->scratch, symbol, flags);
	return take_scratch(symbolizer);
}

uint32_t symbolizer_function(struct symbolizer *symbolizer, uint32_t module, struct text symbol)
{
	struct profile *profile = &symbolizer->workspace->profile;
	const struct known_module *known = get_module(symbolizer, module);
	if (!known)
		return NO_ID;
	struct function function = {spell(symbolizer, known, symbol, 0), NO_ID, module};
	if (text_starts_with(symbol, "_Z") || text_starts_with(symbol, "_R")) {
		function.mangled = spell(symbolizer, known, symbol, SPELL_MANGLED);
		if (function.mangled == NO_ID)
			return NO_ID;
	}
	return profile_function(profile, function);
}

// Each of the next four gives NO_ID when memory runs out.

static uint32_t remember(struct id_map *cache, const void *key, uint32_t id)
{
	return id != NO_ID && id_map_set(cache, (uintptr_t)key, id) ? id : NO_ID;
}

// NAME may be NULL.
static uint32_t function_named(struct symbolizer *symbolizer, struct known_module *module,
			       const char *name)
{
	uint32_t module_id = module->names.module;
	if (!name && module->unnamed == NO_ID)
		module->unnamed =
			profile_unnamed_function(&symbolizer->workspace->profile, module_id);
	uint32_t id = name ? id_map_get(&module->functions, (uintptr_t)name) : module->unnamed;
	if (id != NO_ID || !name)
		return id;
	id = symbolizer_function(symbolizer, module_id, text_in_field(name, LIMIT_NAME_BYTES));
	return remember(&module->functions, name, id);
}

static uint32_t symbol_string(struct symbolizer *symbolizer, struct known_module *module,
			      const char *name)
{
	uint32_t id = id_map_get(&module->symbols, (uintptr_t)name);
	if (id != NO_ID)
		return id;
	id = spell(symbolizer, module, text_in_field(name, LIMIT_NAME_BYTES), SPELL_SYMBOL);
	return remember(&module->symbols, name, id);
}

static uint32_t path_string(struct symbolizer *symbolizer, struct known_module *module,
			    const struct source_file *file)
{
	uint32_t id = id_map_get(&module->paths, (uintptr_t)file);
	if (id != NO_ID)
		return id;
	write_source_path(&symbolizer->scratch, file);
	return remember(&module->paths, file, take_scratch(symbolizer));
}

// Leaves at least one frame in the symbolizer's chain.
static struct pm_error *find_chain(struct symbolizer *symbolizer, struct module_names *names,
				   struct location location, const struct symbol *symbol)
{
	source_frame_vec *chain = &symbolizer->chain;
	uint64_t address;
	chain->count = 0;
	if (module_names_debug_address(names, location, &address))
		TRY(debug_info_frames(names->debug_info, address, chain));
	TRY_ALLOC(vec_extend(chain, 1, 0));
	if (symbolizer->workspace->options.no_inline)
		chain->count = 1;
	if (symbol)
		chain->at[0].name = symbol->name;
	return NULL;
}

static struct pm_error *intern_chain(struct symbolizer *symbolizer, struct known_module *module)
{
	symbolizer->frames.count = 0;
	vec_each(source, &symbolizer->chain) {
		struct frame frame = {function_named(symbolizer, module, source->name), NO_ID};
		if (source->file) {
			frame.line = source->line;
			frame.file = path_string(symbolizer, module, source->file);
			TRY_ID(frame.file);
		}
		TRY_ALLOC(frame.function != NO_ID && vec_push(&symbolizer->frames, frame));
	}
	return NULL;
}

struct pm_error *symbolize(struct symbolizer *symbolizer, uint32_t location)
{
	struct profile *profile = &symbolizer->workspace->profile;
	if (profile->namings.at[location].frame_count)
		return NULL;
	struct location where = profile->locations.at[location];
	struct known_module *module = get_module(symbolizer, where.module);
	TRY_ALLOC(module);
	struct module_names *names = &module->names;
	if (!names->is_located)
		TRY(load_modules(&names, 1, symbolizer->workspace->options.jobs));

	const struct symbol *symbol;
	struct naming naming = {.symbol = NO_ID};
	TRY(module_names_symbol(names, where, &symbol, &naming.symbol_offset));
	if (symbol) {
		naming.symbol_size = MIN(symbol->end - symbol->start, UINT32_MAX);
		naming.symbol = symbol_string(symbolizer, module, symbol->name);
		TRY_ID(naming.symbol);
	}
	TRY(find_chain(symbolizer, names, where, symbol));
	TRY(intern_chain(symbolizer, module));
	naming.frame_count = symbolizer->frames.count;
	TRY_ALLOC(profile_name_location(profile, location, naming, symbolizer->frames.at));
	return NULL;
}

static struct pm_error *load_needed_modules(struct symbolizer *symbolizer)
{
	const struct profile *profile = &symbolizer->workspace->profile;
	AUTO_VEC VEC(struct module_names *) needed = {0};
	for (size_t i = 0; i < profile->locations.count; i++) {
		if (profile->namings.at[i].frame_count)
			continue;
		struct known_module *module =
			get_module(symbolizer, profile->locations.at[i].module);
		TRY_ALLOC(module);
		if (!module->names.is_located && !module->is_queued)
			TRY_ALLOC(vec_push(&needed, &module->names));
		module->is_queued = true;
	}
	return load_modules(needed.at, needed.count, symbolizer->workspace->options.jobs);
}

static struct pm_error *index_unit(void *units, size_t index)
{
	return code_unit_index(((struct code_unit **)units)[index]);
}

static struct pm_error *index_needed_units(struct symbolizer *symbolizer)
{
	const struct profile *profile = &symbolizer->workspace->profile;
	AUTO_VEC VEC(struct code_unit *) needed = {0};
	for (size_t i = 0; i < profile->locations.count; i++) {
		if (profile->namings.at[i].frame_count)
			continue;
		struct location where = profile->locations.at[i];
		struct module_names *names = &find_module(symbolizer, where.module)->names;
		struct code_unit *unit = NULL;
		uint64_t address;
		if (module_names_debug_address(names, where, &address))
			TRY(debug_info_claim(names->debug_info, address, &unit));
		TRY_ALLOC(!unit || vec_push(&needed, unit));
	}
	return workers_run(symbolizer->workspace->options.jobs, needed.count, index_unit,
			   needed.at);
}

struct pm_error *symbolize_all(struct symbolizer *symbolizer)
{
	TRY(load_needed_modules(symbolizer));
	TRY(index_needed_units(symbolizer));
	for (size_t i = 0; i < symbolizer->workspace->profile.locations.count; i++)
		TRY(symbolize(symbolizer, i));
	return NULL;
}

struct pm_error *symbolizer_expect_kernel(struct symbolizer *symbolizer, uint32_t module)
{
	struct workspace *workspace = symbolizer->workspace;
	struct known_module *known = get_module(symbolizer, module);
	TRY_ALLOC(known);
	if (known->is_expected || known->names.own.symbols.count || workspace->options.jobs < 2 ||
	    workspace->options.symbols || workspace->profile.modules.at[module]->symbols_path)
		return NULL;
	known->is_expected = true;
	struct kallsyms_choice choice;
	TRY(kallsyms_choose(workspace, &symbolizer->listings, module, &choice));
	if (choice.candidates[0])
		listing_file_read_ahead(choice.candidates[0]);
	return NULL;
}

struct pm_error *symbolizer_add_symbol(struct symbolizer *symbolizer, uint32_t module,
				       uint64_t start, uint64_t size, struct text name)
{
	struct known_module *known = get_module(symbolizer, module);
	struct symbol symbol = {start,
				size ? saturating_add(start, size) : symbol_default_end(start),
				.rank = size ? RANK_SIZED : 0};
	TRY_ALLOC(known);
	if (name.length && !known->names.is_located)
		TRY_ALLOC(symbol_table_add_copy(&known->names.own, symbol, name));
	return NULL;
}

struct pm_error *symbolizer_attach_jitdump(struct symbolizer *symbolizer, uint32_t module,
					   const char *path, const struct tsc_conversion *to_time)
{
	struct known_module *known = get_module(symbolizer, module);
	TRY_ALLOC(known);
	return module_names_attach_jitdump(&known->names, path, to_time);
}

uint32_t symbolizer_jit_variant(const struct symbolizer *symbolizer, uint32_t module,
				uint64_t address, uint64_t time)
{
	const struct known_module *known = find_module(symbolizer, module);
	uint32_t load = known ? jitdump_find(&known->names.jitdump, address, time) : NO_ID;
	return load == NO_ID ? 0 : load + 1;
}

enum names_outcome symbolizer_outcome(const struct symbolizer *symbolizer, uint32_t module)
{
	const struct known_module *known = find_module(symbolizer, module);
	return known ? known->names.outcome : NAMES_READ;
}
