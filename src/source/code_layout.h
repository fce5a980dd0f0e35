// Where the code of a core dump or a live target lies. Such a source unwinds its stacks itself,
// while their memory is at hand, and gives the pipeline the same mappings as events.
#pragma once

#include "model/event.h"
#include "object/elf_file.h"
#include "unwind/unwinder.h"

struct code_layout {
	struct code_map map;
	struct workspace *workspace;
	const struct arch *arch;
	enum unwind_method method;
	VEC(struct mapping) mappings;
	size_t announced;
	bool is_sorted;
};

void code_layout_init(struct code_layout *layout, struct workspace *workspace,
		      enum unwind_method method);
void code_layout_deinit(struct code_layout *layout);

// Adds the segments of a --elf file, and gives the file, which lasts as long as the job.
struct pm_error *code_layout_add_image(struct code_layout *layout, struct elf_option image,
				       const struct elf_file **ret);

// Makes RET the next mapping event of PID, unless all have been given.
bool code_layout_announce(struct code_layout *layout, int32_t pid, struct event *ret);

// Sets WALK's CPU, method and code, and makes RET a sample of that stack with FRAMES as storage.
struct pm_error *code_layout_walk(struct code_layout *layout, struct walk *walk,
				  raw_frame_vec *frames, struct sample *ret);

// The CPU that ELF was built for, or NULL. This tells Cortex-M from other ARM profiles.
const struct arch *arch_of_program(const struct elf_file *elf);
