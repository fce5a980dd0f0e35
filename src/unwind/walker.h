// The state of one walk, shared by the files that take its steps.
//
// A saved register is not read until a rule needs it: its value holds the address of its slot.
// So a step touches the stack once, and an unreadable slot that nobody needs ends nothing.
#pragma once

#include "unwind/rule.h"
#include "unwind/unwinder.h"

struct walker {
	struct walk *walk;
	const struct arch *arch;
	struct registers *registers;
	uint64_t word_mask;
	uint64_t in_memory; // a bit for each register whose value is its slot's address

	bool is_interrupted;  // the pc is exact, and the function may be a leaf
	bool sp_is_vague;     // the stack pointer is only a lower bound
	uint8_t vague_cause;  // why it is: an enum stack_end
	bool followed_record; // the last step went by a frame record
	unsigned descents;    // steps that did not go up the stack
	unsigned windows_left_behind;
	uint64_t spent; // a bit for each register that could tell of one exception only, and has

	// What the last step found out about the frame that it left.
	uint64_t cfa;
	enum stack_end end;
	struct pm_error *error;
};

// Every function here that gives false has set the walker's end or its error.
static inline bool walker_stop(struct walker *w, enum stack_end end)
{
	w->end = end;
	return false;
}

bool walker_read_sized(struct walker *w, uint64_t address, size_t size, uint64_t *ret);

static inline bool walker_read(struct walker *w, uint64_t address, uint64_t *ret)
{
	const struct memory *memory = w->walk->memory;
	uint64_t offset = address - memory->base;
	if (UNLIKELY(offset >= memory->window.size || memory->window.size - offset < 8))
		return walker_read_sized(w, address, w->arch->word_size, ret);
	const uint8_t *at = memory->window.data + offset;
	*ret = w->arch->word_size == 8 ? load_u64(at, memory->swap) : load_u32(at, memory->swap);
	return true;
}

static inline void walker_set(struct walker *w, unsigned number, uint64_t value)
{
	w->registers->value[number] = value & w->word_mask;
	w->registers->known |= register_bit(number);
	w->in_memory &= ~register_bit(number);
}

static inline void walker_set_slot(struct walker *w, unsigned number, uint64_t address)
{
	walker_set(w, number, address);
	w->in_memory |= register_bit(number);
}

static inline void walker_forget(struct walker *w, unsigned number)
{
	w->registers->known &= ~register_bit(number);
}

static inline bool walker_get(struct walker *w, unsigned number, uint64_t *ret)
{
	if (UNLIKELY(number >= REGISTER_COUNT || !(w->registers->known & register_bit(number))))
		return walker_stop(w, END_BAD_FRAME);
	*ret = w->registers->value[number];
	return !(w->in_memory & register_bit(number)) || walker_read(w, *ret, ret);
}

// The same for a register that no frame saves, which the walk's owner may have to fetch.
bool walker_get_special(struct walker *w, unsigned number, uint64_t *ret);

static inline uint64_t walker_sp(const struct walker *w)
{
	return w->registers->value[w->arch->sp];
}

// The rule for the function that the code pointer RETURN_ADDRESS leads back into.
bool walker_find_caller(struct walker *w, uint64_t return_address, const struct rule **ret);

// Moves to the caller, whose stack pointer must have been set.
bool walker_return_to(struct walker *w, uint64_t return_address);
void walker_resume_at(struct walker *w, uint64_t interrupted_pc);

// INITIAL, unless NULL, starts out on the expression's stack.
bool evaluate_expression(struct walker *w, const struct recovery *recovery, const uint64_t *initial,
			 uint64_t *ret);

bool step_by_guess(struct walker *w, const struct rule *rule);
bool step_by_window(struct walker *w, const struct rule *rule);

// Cortex-M marks a return from an exception, or to Secure code, with a special address.
static inline bool is_exception_return(const struct arch *arch, uint64_t return_address)
{
	return arch->has_exception_frames && return_address >= 0xfe000000;
}

bool step_out_of_exception(struct walker *w, uint32_t return_code);
