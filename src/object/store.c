#include "object/store.h"

#include <elf.h>
#include <sys/auxv.h>

struct object_store {
	struct workspace *workspace;
	VEC(struct object *) binaries;
};

struct pm_error *object_store_create(struct workspace *workspace, struct object_store **ret)
{
	*ret = calloc(1, sizeof(**ret));
	TRY_ALLOC(*ret);
	(*ret)->workspace = workspace;
	return NULL;
}

void object_store_destroy(struct object_store *store)
{
	if (!store)
		return;
	vec_each(object, &store->binaries) {
		if (*object)
			elf_file_close((*object)->elf);
		free(*object);
	}
	vec_free(&store->binaries);
	free(store);
}

static struct pm_error *open_module(const struct module *module, struct elf_file **ret)
{
	if (module->kind != MODULE_VDSO)
		return elf_file_open(module->elf_path ?: module->path, ret);
	const Elf64_Ehdr *vdso = (const void *)getauxval(AT_SYSINFO_EHDR);
	size_t size = vdso ? vdso->e_shoff + vdso->e_shnum * vdso->e_shentsize : 0;
	return elf_file_open_memory("[vdso]", (struct bytes){(const void *)vdso, size}, ret);
}

struct pm_error *object_store_binary(struct object_store *store, uint32_t module,
				     const struct object **ret)
{
	TRY_ALLOC(vec_extend(&store->binaries, (size_t)module + 1, 0));
	if (!store->binaries.at[module]) {
		const struct module *wanted = store->workspace->profile.modules.at[module];
		struct object *object = store->binaries.at[module] = calloc(1, sizeof(*object));
		TRY_ALLOC(object);
		OWNED(pm_error_free) struct pm_error *error = open_module(wanted, &object->elf);
		if (error && error->code == PM_ERROR_NO_MEMORY)
			return TAKE(error);
		object->outcome = error ? OBJECT_MISSING : OBJECT_FOUND;
		if (!error && wanted->build_id.size &&
		    !build_id_matches(&wanted->build_id, &object->elf->build_id)) {
			elf_file_close(TAKE(object->elf));
			object->outcome = OBJECT_MISMATCH;
		}
	}
	*ret = store->binaries.at[module];
	return NULL;
}

struct pm_error *object_store_debug(struct object_store *store, uint32_t module,
				    const struct object **ret)
{
	return object_store_binary(store, module, ret);
}

bool object_store_elf_address(const struct object_store *store, uint32_t module, uint64_t address,
			      uint64_t *ret)
{
	const struct module *owner = store->workspace->profile.modules.at[module];
	const struct elf_file *elf = store->binaries.at[module]->elf;
	if (elf && owner->kind == MODULE_IMAGE) {
		*ret = address - owner->bias;
		return true;
	}
	return elf && elf_file_offset_to_address(elf, address, ret);
}
