// The one unwinder, for stack copies, core files and halted targets. It knows no names.
//
// CFI, exidx and frame records all reduce to a rule, which says how to get from a frame to its
// caller. A rule is worked out once for each module and address.
#pragma once

#include "arch/arch.h"
#include "model/workspace.h"

struct rule;

// WORKSPACE must outlive the unwinder, and have its objects.
struct pm_error *unwinder_create(struct workspace *workspace, struct unwinder **ret);
void unwinder_destroy(struct unwinder *unwinder);

// The rule at ADDRESS, which is in the terms of MODULE's locations and already moved back if it
// was a return address. There always is one, if only to say why the walk must guess or end (so
// MODULE may be NO_MODULE). It lasts as long as the unwinder.
struct pm_error *unwinder_rule(struct unwinder *unwinder, const struct arch *arch, uint32_t module,
			       uint64_t address, const struct rule **ret);

// What a rule says about walking by frame pointers, as the kernel does for `perf record -g`.
enum frame_pointer_use {
	FRAME_POINTER_UNKNOWN,
	FRAME_POINTER_KEPT,
	FRAME_POINTER_OMITTED,
	FRAME_POINTER_OUTERMOST, // the function has no caller
};

enum frame_pointer_use rule_frame_pointer_use(const struct rule *rule);

// The stack being walked.
struct memory {
	uint64_t base; // the address of the window's first byte
	struct bytes window;
	bool swap;
	// For what lies outside the window; may be NULL. It may move the window.
	bool (*read)(struct memory *memory, uint64_t address, void *to, size_t size);
};

// Where the code is. ADDRESS is a run-time one, already moved back if it was a return address.
struct code_map {
	struct pm_error *(*find_rule)(struct code_map *map, uint64_t address,
				      const struct rule **ret);
};

enum unwind_method {
	UNWIND_DWARF, // CFI, then exidx, then frame pointers
	UNWIND_FRAME_POINTERS,
};

struct walk {
	const struct arch *arch;
	enum unwind_method method;
	struct registers registers; // of the innermost frame; the walk changes them
	struct memory *memory;
	struct code_map *code;
};

// Appends the frames to FRAMES, innermost first, and always at least that one. All have
// FRAME_UNWOUND. The last one has its cfa too, if its rule gives one.
struct pm_error *unwind_stack(struct walk *walk, raw_frame_vec *frames, enum stack_end *end);
