#include "model/profile.h"

#include "base/writer.h"

struct pm_error *profile_init(struct profile *profile)
{
	*profile = (struct profile){0};
	TRY_ID(profile_module(profile, &(struct module){.path = UNKNOWN_NAME}));
	TRY_ALLOC(vec_push(&profile->stacks, (struct stack){NO_ID, NO_ID}));
	return NULL;
}

void profile_deinit(struct profile *profile)
{
	string_table_deinit(&profile->strings);
	vec_free(&profile->modules);
	vec_free(&profile->locations);
	vec_free(&profile->namings);
	vec_free(&profile->frames);
	vec_free(&profile->functions);
	vec_free(&profile->stacks);
	vec_free(&profile->threads);
	vec_free(&profile->kinds);
	arena_deinit(&profile->storage);
	index_deinit(&profile->module_index);
	index_deinit(&profile->location_index);
	index_deinit(&profile->function_index);
	index_deinit(&profile->stack_index);
	index_deinit(&profile->thread_index);
	index_deinit(&profile->kind_index);
}

const char *profile_keep(struct profile *profile, struct text text)
{
	return arena_text(&profile->storage, text);
}

static bool keep_in_place(struct profile *profile, const char **string)
{
	return !*string || (*string = profile_keep(profile, text_of(*string)));
}

static bool same_string(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

// Where addresses are run-time ones, two loads of one build are two modules.
static uint64_t placement(const struct module *module)
{
	return module->kind == MODULE_KERNEL_MODULE ? module->start
						    : module->reference_address + module->bias;
}

static bool same_module(const struct module *a, const struct module *b)
{
	if (a->kind != b->kind || a->is_32bit != b->is_32bit || placement(a) != placement(b) ||
	    memcmp(&a->build_id, &b->build_id, sizeof(a->build_id)) != 0 ||
	    !same_string(a->elf_path, b->elf_path) ||
	    !same_string(a->symbols_path, b->symbols_path))
		return false;
	return a->build_id.size || (a->inode == b->inode && same_string(a->path, b->path));
}

uint32_t profile_module(struct profile *profile, const struct module *module)
{
	uint64_t hash = module->build_id.size
				? hash_bytes(&module->build_id, sizeof(module->build_id), 0)
				: hash_bytes(module->path, strlen(module->path), module->inode);
	struct probe probe =
		index_probe(&profile->module_index, hash_pair(hash, placement(module)));
	for (uint32_t id; (id = index_next(&profile->module_index, &probe)) != NO_ID;) {
		if (same_module(profile->modules.at[id], module))
			return id;
	}
	struct module *copy = arena_copy(&profile->storage, module, sizeof(*module));
	if (!copy || !keep_in_place(profile, &copy->path) || !keep_in_place(profile, &copy->name) ||
	    !keep_in_place(profile, &copy->reference_symbol) ||
	    !keep_in_place(profile, &copy->elf_path) ||
	    !keep_in_place(profile, &copy->symbols_path))
		return NO_ID;
	if (!copy->name) {
		struct text name = text_base_name(text_of(copy->path));
		text_take_suffix(&name, " (deleted)");
		copy->name = profile_keep(profile, name);
	}
	uint32_t id = profile->modules.count;
	bool added = copy->name && vec_push(&profile->modules, copy) &&
		     index_add(&profile->module_index, &probe, id);
	return added ? id : NO_ID;
}

uint32_t profile_location(struct profile *profile, struct location location)
{
	uint64_t owner = id_pair(location.module << 8 | location.flags, location.variant);
	struct probe probe =
		index_probe(&profile->location_index, hash_pair(location.address, owner));
	for (uint32_t id; (id = index_next(&profile->location_index, &probe)) != NO_ID;) {
		const struct location *known = &profile->locations.at[id];
		if (known->address == location.address && known->module == location.module &&
		    known->variant == location.variant && known->flags == location.flags)
			return id;
	}
	uint32_t id = profile->locations.count;
	bool added = vec_extend(&profile->namings, (size_t)id + 1, 0) &&
		     vec_push(&profile->locations, location) &&
		     index_add(&profile->location_index, &probe, id);
	return added ? id : NO_ID;
}

uint32_t profile_function(struct profile *profile, struct function function)
{
	struct probe probe =
		index_probe(&profile->function_index, hash_pair(function.name, function.module));
	for (uint32_t id; (id = index_next(&profile->function_index, &probe)) != NO_ID;) {
		const struct function *known = &profile->functions.at[id];
		if (known->name == function.name && known->module == function.module)
			return id;
	}
	uint32_t id = profile->functions.count;
	bool added = function.name != NO_ID && vec_push(&profile->functions, function) &&
		     index_add(&profile->function_index, &probe, id);
	return added ? id : NO_ID;
}

uint32_t profile_thread(struct profile *profile, struct thread thread)
{
	struct probe probe = index_probe(&profile->thread_index,
					 hash_pair(id_pair(thread.pid, thread.tid), thread.name));
	for (uint32_t id; (id = index_next(&profile->thread_index, &probe)) != NO_ID;) {
		if (memcmp(&profile->threads.at[id], &thread, sizeof(thread)) == 0)
			return id;
	}
	uint32_t id = profile->threads.count;
	bool added = vec_push(&profile->threads, thread) &&
		     index_add(&profile->thread_index, &probe, id);
	return added ? id : NO_ID;
}

uint32_t profile_kind(struct profile *profile, struct event_kind kind)
{
	struct probe probe =
		index_probe(&profile->kind_index, hash_bytes(kind.name, strlen(kind.name), 0));
	for (uint32_t id; (id = index_next(&profile->kind_index, &probe)) != NO_ID;) {
		if (strcmp(profile->kinds.at[id].name, kind.name) == 0)
			return id;
	}
	if (!kind.family)
		kind.family = kind.name;
	bool added = keep_in_place(profile, &kind.name) && keep_in_place(profile, &kind.unit) &&
		     keep_in_place(profile, &kind.family) && vec_push(&profile->kinds, kind) &&
		     index_add(&profile->kind_index, &probe, profile->kinds.count - 1);
	return added ? profile->kinds.count - 1 : NO_ID;
}

void profile_begin_kinds(struct profile *profile, uint32_t first)
{
	profile->kinds.count = profile->first_kind = first;
	index_deinit(&profile->kind_index);
}

uint32_t profile_unnamed_function(struct profile *profile, uint32_t module)
{
	const char *name = profile->modules.at[module]->name;
	AUTO(writer_deinit) struct writer label = {0};
	write_format(&label, name[0] == '[' ? "%s" : "[%s]", name);
	if (label.failure)
		return NO_ID;
	uint32_t string = profile_string(profile, writer_text(&label));
	return profile_function(profile, (struct function){string, NO_ID, module, true});
}

bool profile_name_location(struct profile *profile, uint32_t location, struct naming naming,
			   const struct frame *frames)
{
	naming.first_frame = profile->frames.count;
	if (!vec_append(&profile->frames, frames, naming.frame_count))
		return false;
	profile->namings.at[location] = naming;
	return true;
}

uint32_t profile_cut_stack(struct profile *profile)
{
	uint32_t marker = profile_location(profile, (struct location){.flags = FRAME_MARKER});
	if (marker == NO_ID)
		return NO_ID;
	if (!profile->namings.at[marker].frame_count) {
		uint32_t name = profile_string(profile, text_of(MARKER_NAME));
		uint32_t function =
			profile_function(profile, (struct function){name, NO_ID, NO_MODULE, false});
		struct naming naming = {.frame_count = 1, .symbol = NO_ID};
		if (function == NO_ID ||
		    !profile_name_location(profile, marker, naming,
					   &(struct frame){function, NO_ID, 0}))
			return NO_ID;
	}
	return profile_stack(profile, EMPTY_STACK, marker);
}
