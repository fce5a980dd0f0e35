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

// The same without unwind tables, for a walk with UNWIND_FRAME_POINTERS.
struct pm_error *unwinder_frame_pointer_rule(struct unwinder *unwinder, const struct arch *arch,
					     uint32_t module, uint64_t address,
					     const struct rule **ret);

// What a rule says about walking by frame pointers, as the kernel does for `perf record -g`.
enum frame_pointer_use {
	FRAME_POINTER_UNKNOWN,
	FRAME_POINTER_KEPT,
	FRAME_POINTER_OMITTED,
	FRAME_POINTER_OUTERMOST, // the function has no caller
};

enum frame_pointer_use rule_frame_pointer_use(const struct rule *rule);

// Whether the return address is known to be still in the link register.
bool rule_returns_by_link(const struct rule *rule, const struct arch *arch);

// The stack being walked.
struct memory {
	uint64_t base; // the address of the window's first byte
	struct bytes window;
	bool swap;
	// For what lies outside the window; may be NULL. It may move the window.
	bool (*read)(struct memory *memory, uint64_t address, void *to, size_t size);
	// For a register that only exceptions need, such as CORTEX_M_PSP; may be NULL.
	bool (*read_register)(struct memory *memory, unsigned number, uint64_t *ret);
};

// Where the code is. ADDRESS is a run-time one, already moved back if it was a return address.
struct code_map {
	struct pm_error *(*find_rule)(struct code_map *map, uint64_t address,
				      const struct rule **ret);
	// Whether executable memory is mapped there; may be NULL. It spares find_rule, and any
	// cache behind it, the stack words that a frame-pointer step has to examine.
	bool (*is_code)(struct code_map *map, uint64_t address);
};

enum unwind_method {
	UNWIND_DWARF, // CFI, then exidx, then frame pointers
	UNWIND_FRAME_POINTERS,
};

// Xtensa's physical registers, of which a function sees a window of 16.
struct register_file {
	uint32_t value[64];
	unsigned count; // 32 or 64
};

// Sets a0 to a15 to the window that XTENSA_WINDOWBASE selects.
void registers_from_file(const struct register_file *file, struct registers *registers);

struct walk {
	const struct arch *arch;
	enum unwind_method method;
	struct registers registers; // of the innermost frame; the walk changes them
	struct memory *memory;
	struct code_map *code;
	const struct register_file *register_file; // NULL if every window is on the stack
	size_t depth_limit;			   // 0 for LIMIT_STACK_DEPTH
};

// Appends the frames to FRAMES, innermost first, and always at least that one. All have
// FRAME_UNWOUND. The last one has its cfa too, if its rule gives one.
struct pm_error *unwind_stack(struct walk *walk, raw_frame_vec *frames, enum stack_end *end);
