// Turns a sample's evidence into a stack of the profile.
//
// Most recorded chains repeat, so each is hashed whole and looked up before anything else is done.
#pragma once

#include "model/stack_path.h"

#include "pipeline/repair.h"

enum repair_phase {
	REPAIR_OFF,
	REPAIR_LEARNING,
	REPAIR_APPLYING,
};

// All in its slot, since a look-up's time goes into missing the cache. 88 bits stand for the chain.
struct known_chain {
	uint64_t hash;
	uint32_t more_hash : 24, end : 8;
	uint32_t stack; // EMPTY_STACK in a free slot
};

struct chain_table {
	struct known_chain *slots;
	size_t count, capacity;
};

struct stack_builder {
	struct sites sites;
	bool keeps_frames; // so that sample.frames is filled in
	enum repair_phase repair;
	struct repairer repairer;

	raw_frame_vec frames;
	uint32_t cut_stack;
	struct stack_path path;
	struct chain_table chains;
};

struct pm_error *stack_builder_init(struct stack_builder *builder, struct workspace *workspace);
void stack_builder_deinit(struct stack_builder *builder);

// What has been done ahead for a sample that needs no unwinding. All zeros is a fresh one. Free its
// path's steps.
struct chain_key {
	enum {
		CHAIN_UNHASHED,
		CHAIN_HASHED,
		CHAIN_KNOWN,  // the sample has its stack
		CHAIN_TRACED, // the chain is new, and this has its path
	} state;
	struct hash128 hash; // of all that decides the stack
	struct stack_path path;
};

// Hashes EVENT's sample if it can be looked up by its chain, and starts fetching its slot. Other
// such samples may then be foreseen and prepared before this one is resolved.
struct pm_error *stack_builder_foresee(struct stack_builder *builder, const struct event *event,
				       struct chain_key *key);

// Looks a hashed chain up. A new one adds its locations to the profile.
struct pm_error *stack_builder_prepare(struct stack_builder *builder, struct event *event,
				       struct chain_key *key);

// Sets the stack and end of EVENT's sample. KEY may be NULL.
struct pm_error *stack_builder_resolve(struct stack_builder *builder, struct event *event,
				       struct chain_key *key);
