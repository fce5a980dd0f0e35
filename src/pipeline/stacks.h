// Turns a sample's evidence into a stack of the profile.
//
// Most recorded chains repeat, so each is hashed whole and looked up before anything else is done.
// A new one usually shares its outer frames with the sample before it, and skips their look-ups.
#pragma once

#include "pipeline/repair.h"

enum repair_phase {
	REPAIR_OFF,
	REPAIR_LEARNING,
	REPAIR_APPLYING,
};

struct known_chain {
	struct hash128 hash;
	uint32_t stack;
	enum stack_end end;
};

struct stack_builder {
	struct sites sites;
	bool keeps_frames; // so that sample.frames is filled in
	enum repair_phase repair;
	struct repairer repairer;

	raw_frame_vec frames;
	uint32_t cut_stack, last_root;
	VEC(struct stack) last_path; // outermost first; here `caller` is each frame's own stack
	VEC(struct known_chain) chains;
	struct index chain_index;
};

struct pm_error *stack_builder_init(struct stack_builder *builder, struct workspace *workspace);
void stack_builder_deinit(struct stack_builder *builder);

// Sets the stack and end of EVENT's sample.
struct pm_error *stack_builder_resolve(struct stack_builder *builder, struct event *event);
