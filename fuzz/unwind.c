// CFI, exidx and instruction decoding: walks from many places in an ELF file, over a stack that is
// the file itself.
#include <elf.h>

#include "fuzz.h"
#include "pipeline/job.h"
#include "source/code_layout.h"

enum {
	WALKS_IN_SEGMENT = 48,
	DEEPEST = 32,
};

static struct pm_error *walk_segment(struct code_layout *layout, const struct elf_file *elf,
				     const struct elf_segment *segment)
{
	AUTO_VEC raw_frame_vec frames = {0};
	struct memory memory = {0x10000, elf->image};
	for (uint64_t i = 0; i < WALKS_IN_SEGMENT; i++) {
		struct walk walk = {.memory = &memory, .depth_limit = DEEPEST};
		struct sample sample;
		for (unsigned number = 0; number < REGISTER_COUNT; number++)
			registers_set(layout->arch, &walk.registers, number,
				      memory.base + 8 * (i + number));
		registers_set(layout->arch, &walk.registers, layout->arch->link,
			      segment->address + 4 * i + 1);
		registers_set(layout->arch, &walk.registers, layout->arch->pc,
			      segment->address + i * segment->file_size / WALKS_IN_SEGMENT);
		TRY(code_layout_walk(layout, &walk, &frames, &sample));
	}
	return NULL;
}

static struct pm_error *walk_all(const char *path, enum unwind_method method)
{
	OWNED(job_destroy) struct job *job = NULL;
	AUTO(code_layout_deinit) struct code_layout layout = {0};
	struct elf_option image = {path};
	const struct elf_file *elf;
	TRY(job_create(&(struct job_options){.names = {{&image, 1}, .symfs = "/nonexistent"}},
		       &job));
	code_layout_init(&layout, &job->workspace, method);
	TRY(code_layout_add_image(&layout, image, &elf));
	layout.arch = arch_of_program(elf);
	for (size_t i = 0; layout.arch && i < MIN(elf->segments.count, 8); i++) {
		if (elf->segments.at[i].flags & PF_X)
			TRY(walk_segment(&layout, elf, &elf->segments.at[i]));
	}
	return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(memory_file_close) struct memory_file file = memory_file_of(data, size);
	pm_error_free(walk_all(file.path, size % 5 ? UNWIND_DWARF : UNWIND_FRAME_POINTERS));
	return 0;
}
