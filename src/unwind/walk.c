// Walks a stack by applying one rule after another.
#include "base/bounds.h"
#include "unwind/walker.h"

enum {
	// Leaves, signals and exceptions need not move up the stack. Only a cycle does so often.
	MOST_DESCENTS = 64
};

static bool window_holds(const struct memory *memory, uint64_t address, size_t size)
{
	return bytes_slice(memory->window, address - memory->base, size).data;
}

bool walker_read_sized(struct walker *w, uint64_t address, size_t size, uint64_t *ret)
{
	struct memory *memory = w->walk->memory;
	uint8_t word[8];
	if (window_holds(memory, address, size))
		memcpy(word, memory->window.data + (address - memory->base), size);
	else if (!memory->read || !memory->read(memory, address, word, size))
		return walker_stop(w, END_COPY_TOO_SMALL);
	struct cursor c = cursor_over((struct bytes){word, size}, memory->swap);
	*ret = cursor_uint(&c, size);
	return true;
}

bool walker_get_special(struct walker *w, unsigned number, uint64_t *ret)
{
	struct memory *memory = w->walk->memory;
	if (!(w->registers->known & register_bit(number)) && memory->read_register &&
	    memory->read_register(memory, number, ret))
		walker_set(w, number, *ret);
	return walker_get(w, number, ret);
}

static inline bool find_rule(struct walker *w, uint64_t address, const struct rule **ret)
{
	w->error = w->walk->code->find_rule(w->walk->code, address, ret);
	return !w->error;
}

static bool is_unmapped(const struct rule *rule)
{
	return rule->kind == RULE_GUESS && rule->cause == END_UNMAPPED;
}

// A signature fills the bits above the address, and kernels differ in how many an address has.
static bool strip_signature(struct walker *w, uint64_t pointer, uint64_t *ret)
{
	static const uint8_t widths[] = {48, 47, 42, 39};
	for (size_t i = 0; i < ARRAY_SIZE(widths); i++) {
		const struct rule *rule;
		uint64_t address = pointer & ((1ull << widths[i]) - 1);
		if (!find_rule(w, address - 1, &rule))
			return false;
		if (!is_unmapped(rule)) {
			*ret = address;
			break;
		}
	}
	return true;
}

static inline bool code_address(struct walker *w, uint64_t pointer, uint64_t *ret)
{
	*ret = arch_code_address(w->arch, pointer);
	return LIKELY(!w->arch->signs_pointers || *ret == pointer) || (*ret >> 63) ||
	       strip_signature(w, pointer, ret);
}

bool walker_find_caller(struct walker *w, uint64_t return_address, const struct rule **ret)
{
	uint64_t address;
	return code_address(w, return_address, &address) && find_rule(w, address - 1, ret);
}

static inline bool return_to(struct walker *w, uint64_t return_address)
{
	if (UNLIKELY(!return_address || return_address == w->word_mask))
		return walker_stop(w, END_WHOLE);
	if (UNLIKELY(is_exception_return(w->arch, return_address)))
		return step_out_of_exception(w, return_address);
	w->is_interrupted = false;
	return code_address(w, return_address, &w->registers->pc);
}

bool walker_return_to(struct walker *w, uint64_t return_address)
{
	return return_to(w, return_address);
}

void walker_resume_at(struct walker *w, uint64_t interrupted_pc)
{
	w->registers->pc = arch_code_address(w->arch, interrupted_pc);
	w->is_interrupted = true;
}

// After an epilogue's pop, CFI still points to the slot, which now lies below the stack pointer
// and so outside a copy. The register itself has the value.
static bool was_popped(const struct walker *w, uint64_t slot)
{
	return w->is_interrupted && slot < walker_sp(w) &&
	       !window_holds(w->walk->memory, slot, w->arch->word_size);
}

// VALUE ends up as the register's value, or as its slot's address.
static bool locate(struct walker *w, const struct recovery *recovery, const uint64_t *cfa,
		   uint64_t *value)
{
	if (recovery->how >= HOW_EXPRESSION)
		return evaluate_expression(w, recovery, cfa, value);
	if (recovery->how < HOW_REGISTER)
		*value = w->cfa;
	else if (!walker_get(w, recovery->source, value))
		return false;
	*value = (*value + recovery->offset) & w->word_mask;
	return true;
}

static bool is_slot(enum how how)
{
	return how == HOW_AT_CFA || how == HOW_AT_REGISTER || how == HOW_AT_EXPRESSION;
}

static bool find_cfa(struct walker *w, const struct rule *rule)
{
	uint64_t cfa;
	if (!w->sp_is_vague) {
		if (!locate(w, &rule->cfa, NULL, &cfa) ||
		    (is_slot(rule->cfa.how) && !walker_read(w, cfa, &cfa)))
			return false;
	} else if ((rule->flags & RULE_HAS_RECORD) && walker_get(w, rule->record_pointer, &cfa)) {
		cfa = (cfa - rule->record_offset) & w->word_mask;
		w->sp_is_vague = false;
	} else {
		return walker_stop(w, w->vague_cause);
	}
	if (cfa < walker_sp(w) && !(rule->flags & RULE_INTERRUPTS))
		return walker_stop(w, END_BAD_FRAME);
	w->cfa = cfa;
	return true;
}

// Recoveries refer to the callee's registers, so all are worked out before any is applied.
static bool recover_registers(struct walker *w, const struct rule *rule)
{
	uint64_t values[REGISTER_COUNT], lost = 0;
	for (size_t i = 0; i < rule->count; i++) {
		const struct recovery *recovery = &rule->recoveries[i];
		if (recovery->how == HOW_UNDEFINED)
			lost |= register_bit(i);
		else if (!locate(w, recovery, &w->cfa, &values[i])) {
			if (recovery->target == rule->return_column)
				return false;
			lost |= register_bit(i);
		}
	}
	for (size_t i = 0; i < rule->count; i++) {
		const struct recovery *recovery = &rule->recoveries[i];
		if (recovery->target == w->arch->sp)
			continue;
		if (lost & register_bit(i))
			walker_forget(w, recovery->target);
		else if (!is_slot(recovery->how))
			walker_set(w, recovery->target, values[i]);
		else if (!was_popped(w, values[i]) || recovery->target == w->arch->pc)
			walker_set_slot(w, recovery->target, values[i]);
	}

	uint64_t sp = w->cfa;
	if (rule->recovered & register_bit(w->arch->sp)) {
		size_t i = __builtin_popcountll(rule->recovered & (register_bit(w->arch->sp) - 1));
		if (lost & register_bit(i))
			return false;
		sp = values[i];
		if (is_slot(rule->recoveries[i].how) && !walker_read(w, sp, &sp))
			return false;
	}
	walker_set(w, w->arch->sp, sp);
	return true;
}

// The register with the interrupted pc tells of the innermost trap only.
static bool leave_trap(struct walker *w, unsigned pc_register)
{
	uint64_t pc;
	if ((w->spent & register_bit(pc_register)) || !walker_get_special(w, pc_register, &pc))
		return walker_stop(w, END_BAD_FRAME);
	w->spent |= register_bit(pc_register);
	if (!pc)
		return walker_stop(w, END_BAD_FRAME);
	walker_resume_at(w, pc);
	return true;
}

static bool step_generally(struct walker *w, const struct rule *rule)
{
	if (!find_cfa(w, rule) || !recover_registers(w, rule))
		return false;
	if (rule->trap_pc)
		return leave_trap(w, rule->trap_pc);
	uint64_t pc;
	if (!walker_get(w, rule->return_column, &pc))
		return false;
	walker_forget(w, rule->return_column);
	if (!(rule->flags & RULE_INTERRUPTS))
		return return_to(w, pc);
	walker_resume_at(w, pc);
	return true;
}

// Nearly every step is this one.
static inline bool step_plainly(struct walker *w, const struct rule *rule)
{
	struct registers *registers = w->registers;
	uint64_t cfa, pc, sp = walker_sp(w), word_mask = w->word_mask;
	if (!walker_get(w, rule->cfa.source, &cfa))
		return false;
	cfa = (cfa + rule->cfa.offset) & word_mask;
	if (UNLIKELY(cfa < sp))
		return walker_stop(w, END_BAD_FRAME);
	w->cfa = cfa;
	for (size_t i = 0; i < rule->count; i++) {
		const struct recovery *recovery = &rule->recoveries[i];
		registers->value[recovery->target] = (cfa + recovery->offset) & word_mask;
	}
	registers->known |= rule->recovered;
	w->in_memory |= rule->recovered;
	registers->value[w->arch->sp] = cfa;
	if (!walker_get(w, rule->return_column, &pc))
		return false;
	walker_forget(w, rule->return_column); // the call overwrote the caller's value
	return return_to(w, pc);
}

static bool step_rarely(struct walker *w, const struct rule *rule)
{
	if (rule->kind == RULE_OUTERMOST)
		return walker_stop(w, END_WHOLE);
	if (!w->is_interrupted && (rule->flags & RULE_STARTS_THREADS))
		return walker_stop(w, END_WHOLE);
	if (!w->is_interrupted && (rule->flags & RULE_SWITCHES_STACKS))
		return walker_stop(w, END_NO_UNWIND_INFO);
	if (rule->kind == RULE_GUESS)
		return step_by_guess(w, rule);
	w->followed_record = false;
	return rule->kind <= RULE_GENERAL ? step_generally(w, rule) : step_by_window(w, rule);
}

static inline bool step(struct walker *w, const struct rule *rule)
{
	uint64_t sp = walker_sp(w), pc = w->registers->pc;
	bool is_ordinary = rule->kind == RULE_PLAIN && !w->is_interrupted && !w->followed_record &&
			   !(rule->flags & (RULE_STARTS_THREADS | RULE_SWITCHES_STACKS));
	if (!(LIKELY(is_ordinary) ? step_plainly(w, rule) : step_rarely(w, rule)))
		return false;
	if (LIKELY(walker_sp(w) > sp))
		return true;
	bool is_stuck = walker_sp(w) == sp && w->registers->pc == pc;
	return (!is_stuck && ++w->descents <= MOST_DESCENTS) || walker_stop(w, END_BAD_FRAME);
}

struct pm_error *unwind_stack(struct walk *walk, raw_frame_vec *frames, enum stack_end *end)
{
	struct walker w = {walk, walk->arch, &walk->registers, arch_word_mask(walk->arch)};
	walker_resume_at(&w, walk->registers.pc);
	size_t limit = frames->count + (walk->depth_limit ?: LIMIT_STACK_DEPTH);
	for (bool goes_on = true; goes_on;) {
		struct raw_frame frame = {.pc = walk->registers.pc, .flags = FRAME_UNWOUND};
		if (!w.is_interrupted)
			frame.flags |= FRAME_RETURN;
		const struct rule *rule;
		if (!find_rule(&w, frame_lookup_address(frame.pc, frame.flags), &rule))
			break;
		// No call precedes the code that a signal handler returns to.
		if (rule->flags & RULE_INTERRUPTS)
			frame.flags = FRAME_UNWOUND;
		w.cfa = 0;
		goes_on = step(&w, rule);
		frame.cfa = w.cfa;
		TRY_ALLOC(w.error || vec_push(frames, frame));
		if (UNLIKELY(goes_on && frames->count == limit))
			goes_on = walker_stop(&w, END_DEPTH_LIMIT);
	}
	*end = w.end;
	return w.error;
}
