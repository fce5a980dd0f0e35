#include "output/firefox/libraries.h"

#include <elf.h>
#include <stdio.h>

#include "object/store.h"

enum {
	GUID_SIZE = 16,
	HASHED_CODE = 4096,
};

// Breakpad's rule for a file without a build id, which samply follows too.
static void hash_code(const struct elf_file *elf, uint8_t guid[GUID_SIZE])
{
	const struct elf_section *text =
		elf_file_find_section(elf, ".text") ?: elf_file_find_section(elf, "text");
	struct bytes code =
		text ? bytes_slice(elf->image, text->offset, MIN(text->size, HASHED_CODE))
		     : (struct bytes){0};
	for (size_t i = 0; i < code.size; i++)
		guid[i % GUID_SIZE] ^= code.data[i];
}

static void write_debug_id(struct json *json, const struct module_usage *used)
{
	static const uint8_t little_endian_order[GUID_SIZE] = {3, 2, 1,	 0,  5,	 4,  7,	 6,
							       8, 9, 10, 11, 12, 13, 14, 15};
	uint8_t guid[GUID_SIZE] = {0};
	memcpy(guid, used->build_id.bytes, MIN(used->build_id.size, GUID_SIZE));
	if (!used->build_id.size && used->elf)
		hash_code(used->elf, guid);
	bool is_big_endian = used->elf && used->elf->swap != HOST_IS_BIG_ENDIAN;
	char text[2 * GUID_SIZE + 2];
	for (size_t i = 0; i < GUID_SIZE; i++)
		snprintf(text + 2 * i, 4, "%02X0",
			 guid[is_big_endian ? i : little_endian_order[i]]);
	json_string(json, "breakpadId", text);
}

void library_write(struct json *json, const struct profile *profile, uint32_t id,
		   const struct module_usage *used)
{
	const struct module *module = profile->modules.at[id];
	char build_id[BUILD_ID_TEXT_SIZE];
	json_open(json, NULL, '{');
	json_string(json, "name", module->name);
	json_string(json, "path", module->path);
	json_string(json, "debugName", module->name);
	json_string(json, "debugPath", module->path);
	write_debug_id(json, used);
	json_string(json, "codeId",
		    used->build_id.size ? build_id_format(&used->build_id, build_id) : NULL);
	json_string(json, "arch", profile->origin.arch);
	json_close(json, '}');
}

static uint64_t first_address(const struct elf_file *elf)
{
	vec_each(segment, &elf->segments) {
		if (segment->type == PT_LOAD)
			return segment->address;
	}
	return 0;
}

int64_t library_address(const struct workspace *workspace, const struct usage *usage,
			struct location location)
{
	const struct module *module = workspace->profile.modules.at[location.module];
	const struct elf_file *elf = usage->modules.at[location.module].elf;
	uint64_t address = frame_lookup_address(location.address, location.flags);
	if (module->kind == MODULE_KERNEL)
		address -= module->reference_address ?: module->start;
	else if (module->kind == MODULE_KERNEL_MODULE)
		address -= module->start;
	else if (elf &&
		 object_store_elf_address(workspace->objects, location.module, address, &address))
		address -= first_address(elf);
	else if (module->kind != MODULE_FILE && module->kind != MODULE_VDSO)
		return -1;
	return address <= INT32_MAX ? (int64_t)address : -1;
}
