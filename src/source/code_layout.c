#include "source/code_layout.h"

#include <elf.h>

#include "base/sort.h"
#include "object/store.h"

static struct pm_error *find_rule(struct code_map *map, uint64_t address, const struct rule **ret)
{
	struct code_layout *layout = CONTAINER_OF(map, struct code_layout, map);
	size_t count = vec_count_up_to(&layout->mappings, address);
	struct mapping mapping = count ? layout->mappings.at[count - 1] : (struct mapping){0};
	bool is_mapped = address - mapping.start < mapping.size;
	return (layout->method == UNWIND_DWARF ? unwinder_rule : unwinder_frame_pointer_rule)(
		layout->workspace->unwinder, layout->arch, is_mapped ? mapping.module : NO_MODULE,
		is_mapped ? address - mapping.start + mapping.offset : 0, ret);
}

void code_layout_init(struct code_layout *layout, struct workspace *workspace,
		      enum unwind_method method)
{
	*layout = (struct code_layout){{find_rule}, workspace, .method = method};
	workspace->profile.origin.has_addresses = true;
}

void code_layout_deinit(struct code_layout *layout)
{
	vec_free(&layout->mappings);
}

struct pm_error *code_layout_add_image(struct code_layout *layout, struct elf_option image,
				       const struct elf_file **ret)
{
	struct workspace *workspace = layout->workspace;
	// What is written from this must find the file from any directory.
	AUTO_FREE char *absolute = realpath(image.path, NULL);
	struct module module = {MODULE_IMAGE, .path = absolute ?: image.path,
				.elf_path = image.path, .bias = image.offset};
	uint32_t id = profile_module(&workspace->profile, &module);
	TRY_ID(id);
	const struct object *binary;
	TRY(object_store_binary(workspace->objects, id, &binary));
	if (!binary->elf || binary->elf->type == ET_CORE)
		return error_new(PM_ERROR_BAD_DATA, "%s: not a program", image.path);
	*ret = binary->elf;
	vec_each(segment, &binary->elf->segments) {
		uint64_t start = segment->address + image.offset;
		if (segment->type == PT_LOAD && segment->file_size)
			TRY_ALLOC(vec_push(&layout->mappings,
					   (struct mapping){start, segment->file_size, start, id}));
	}
	return NULL;
}

bool code_layout_announce(struct code_layout *layout, int32_t pid, struct event *ret)
{
	if (layout->announced == layout->mappings.count)
		return false;
	*ret = (struct event){EVENT_MAPPING, pid,
			      .mapping = layout->mappings.at[layout->announced++]};
	return true;
}

struct pm_error *code_layout_walk(struct code_layout *layout, struct walk *walk,
				  raw_frame_vec *frames, struct sample *ret)
{
	TRY_ALLOC(layout->is_sorted || vec_sort_by_key(&layout->mappings));
	layout->is_sorted = true;
	walk->arch = layout->arch;
	walk->method = layout->method;
	walk->code = &layout->map;
	frames->count = 0;
	*ret = (struct sample){.cpu = -1, .count = 1, .period = 1, .end = END_NO_CALL_GRAPH};
	ret->ip = arch_code_address(layout->arch, walk->registers.pc);
	if (walk->memory && registers_can_start_walk(layout->arch, &walk->registers)) {
		TRY(unwind_stack(walk, frames, &ret->end));
	} else {
		ret->end = walk->memory ? END_BAD_FRAME : END_NO_CALL_GRAPH;
		TRY_ALLOC(vec_push(frames, (struct raw_frame){ret->ip}));
	}
	ret->frames = frames->at;
	ret->frame_count = frames->count;
	return NULL;
}

// Tag_CPU_arch_profile among the file's own attributes, or 0. Only names of CPUs come before it.
static uint64_t arm_profile(const struct elf_file *elf)
{
	const struct elf_section *section = elf_file_find_section(elf, ".ARM.attributes");
	struct cursor c =
		cursor_over(section ? bytes_slice(elf->image, section->offset, section->size)
				    : (struct bytes){0},
			    elf->swap);
	cursor_skip(&c, 5); // the format's version, and a length
	if (strcmp(cursor_string(&c), "aeabi") != 0)
		return 0;
	cursor_skip(&c, 5); // the scope, and a length
	while (cursor_left(&c)) {
		uint64_t tag = cursor_uleb(&c);
		if (tag == 7)
			return cursor_uleb(&c);
		if (tag == 4 || tag == 5 || tag == 67)
			cursor_string(&c);
		else
			cursor_uleb(&c);
	}
	return 0;
}

const struct arch *arch_of_program(const struct elf_file *elf)
{
	return elf->machine == EM_ARM && arm_profile(elf) == 'M'
		       ? &arch_cortex_m
		       : arch_by_elf(elf->machine, elf->is_64bit);
}
