// Steps over a function about which nothing is known, by its frame pointer.
//
// Two things can go wrong. The register may hold no frame pointer, which would invent frames: so a
// record must lie up the stack and hold an address that follows a call. Or it may still hold a
// caller's, which would skip frames: so the stack below the record is searched for that caller.
#include "unwind/walker.h"

enum {
	LARGEST_FRAME = 1 << 20,
	SEARCHED_WORDS = 512,
	// Without the code, a link register this near the pc is taken to point into its function.
	SAME_FUNCTION_BYTES = 1024,
};

struct link {
	const struct frame_record *record;
	uint64_t pointer, caller_pointer, return_address;
};

// The rule of the function that WORD returns to, or NULL if it cannot be a return address.
static const struct rule *find_return(struct walker *w, uint64_t word)
{
	static const struct rule exception = {.kind = RULE_GUESS, .cause = END_NO_UNWIND_INFO};
	struct code_map *code = w->walk->code;
	const struct rule *rule;
	if (is_exception_return(w->arch, word))
		return word >= 0xffffff80 ? &exception : NULL;
	if (w->error || !word || word - w->walk->memory->base < w->walk->memory->window.size)
		return NULL;
	if (code->is_code && !w->arch->signs_pointers && !code->is_code(code, word - 1))
		return NULL;
	if (!walker_find_caller(w, word, &rule))
		return NULL;
	return rule->flags & (RULE_AFTER_CALL | RULE_CODE_UNSEEN | RULE_INTERRUPTS |
			      RULE_STARTS_THREADS)
		       ? rule
		       : NULL;
}

static bool is_up_the_stack(const struct walker *w, uint64_t address)
{
	return address - walker_sp(w) < LARGEST_FRAME && address % w->arch->word_size == 0;
}

static bool read_link(struct walker *w, const struct frame_record *record, struct link *ret)
{
	ret->record = record;
	if (!walker_get(w, record->pointer, &ret->pointer) ||
	    !is_up_the_stack(w, ret->pointer + record->caller_pointer) ||
	    !walker_read(w, ret->pointer + record->caller_pointer, &ret->caller_pointer))
		return false;
	if (record->is_leaf)
		return w->is_interrupted && ret->caller_pointer > ret->pointer &&
		       is_up_the_stack(w, ret->caller_pointer) &&
		       walker_get(w, w->arch->link, &ret->return_address) &&
		       find_return(w, ret->return_address);
	return walker_read(w, ret->pointer + record->return_address, &ret->return_address) &&
	       find_return(w, ret->return_address);
}

static bool find_link(struct walker *w, struct link *ret)
{
	for (size_t i = 0; i < w->arch->record_count; i++) {
		if (read_link(w, &w->arch->records[i], ret))
			return true;
	}
	return false;
}

// Whether a function that is known to keep a record was called into below this one. If so, the
// record is probably that function's. A stale address misleads, but only into ending the walk.
static bool may_skip_caller(struct walker *w, const struct link *link)
{
	uint64_t end = link->pointer + link->record->caller_pointer, word;
	size_t step = w->arch->word_size;
	if (w->sp_is_vague || w->walk->method == UNWIND_FRAME_POINTERS)
		return false;
	end = MIN(end, walker_sp(w) + SEARCHED_WORDS * step);
	for (uint64_t at = walker_sp(w); at < end && walker_read(w, at, &word); at += step) {
		const struct rule *rule = find_return(w, word);
		if (rule && rule->kind != RULE_GUESS && (rule->flags & RULE_HAS_RECORD))
			return true;
	}
	return false;
}

static void forget_callee_saved(struct walker *w, unsigned pointer)
{
	w->registers->known &= ~w->arch->callee_saved | register_bit(pointer);
	if (w->arch->link != NO_REGISTER)
		walker_forget(w, w->arch->link);
}

static bool follow_link(struct walker *w, const struct rule *rule, const struct link *link)
{
	uint64_t cfa = link->pointer + link->record->cfa;
	forget_callee_saved(w, link->record->pointer);
	walker_set(w, link->record->pointer, link->caller_pointer);
	walker_set(w, w->arch->sp, cfa);
	// An exception frame can only be found from an exact stack pointer, and handlers have
	// their records on top.
	w->sp_is_vague =
		w->arch->record_floats && !is_exception_return(w->arch, link->return_address);
	w->vague_cause = rule->cause;
	w->followed_record = true;
	w->cfa = w->sp_is_vague ? 0 : cfa;
	return walker_return_to(w, link->return_address);
}

// Whether a walk can go on from CALLER when only the frame pointer is sure to be right.
static bool goes_by_pointer(const struct rule *caller)
{
	return caller->kind == RULE_GUESS || caller->kind == RULE_OUTERMOST ||
	       (caller->flags & RULE_HAS_RECORD);
}

// Where calls push: the return address of a function that has pushed nothing, or nothing but the
// frame pointer. SP is then the caller's.
static bool find_pushed_return(struct walker *w, const struct rule *rule, uint64_t *address,
			       uint64_t *sp)
{
	uint64_t at = walker_sp(w), pointer;
	if (!walker_get(w, w->arch->records->pointer, &pointer) || !walker_read(w, at, address))
		return false;
	if (*address == pointer && !walker_read(w, at += w->arch->word_size, address))
		return false;
	*sp = at + w->arch->word_size;
	const struct rule *caller = find_return(w, *address);
	if (!caller)
		return false;
	// Compiled code calls with the stack aligned. JIT code need not.
	if (rule->cause != END_NO_UNWIND_INFO && *sp % 16)
		return false;
	// A call through a wild pointer has run nothing, so any caller can be trusted.
	return rule->cause == END_UNMAPPED ? caller->flags & RULE_AFTER_CALL
					   : goes_by_pointer(caller);
}

// The link register leads to the caller in a leaf, and back into the function after it has called.
static bool link_leads_to_caller(struct walker *w, const struct rule *rule, uint64_t *address)
{
	const struct rule *caller =
		walker_get(w, w->arch->link, address) ? find_return(w, *address) : NULL;
	if (!caller)
		return false;
	if (rule->cause == END_UNMAPPED || caller->kind != RULE_GUESS ||
	    is_exception_return(w->arch, *address))
		return true;
	uint64_t pc = w->registers->pc, link = arch_code_address(w->arch, *address);
	uint64_t gap = MAX(pc, link) - MIN(pc, link);
	if (!caller->call_distance)
		return gap > SAME_FUNCTION_BYTES;
	uint64_t into_callee = pc - (link + caller->call_distance);
	return into_callee < gap;
}

static bool leave_leaf(struct walker *w, const struct rule *rule, uint64_t return_address,
		       uint64_t sp)
{
	walker_set(w, w->arch->sp, sp);
	if (w->arch->link != NO_REGISTER) {
		walker_forget(w, w->arch->link);
		w->sp_is_vague = rule->cause != END_UNMAPPED &&
				 !is_exception_return(w->arch, return_address);
		w->vague_cause = rule->cause;
	}
	w->followed_record = w->sp_is_vague;
	w->cfa = w->sp_is_vague ? 0 : sp;
	return walker_return_to(w, return_address);
}

static bool is_leaf(struct walker *w, const struct rule *rule, const struct link *link,
		    uint64_t *return_address, uint64_t *sp)
{
	*sp = walker_sp(w);
	if (!w->is_interrupted || (rule->flags & RULE_HAS_RECORD))
		return false;
	if (w->arch->link == NO_REGISTER)
		return find_pushed_return(w, rule, return_address, sp);
	return link_leads_to_caller(w, rule, return_address) &&
	       !(link && link->return_address == *return_address);
}

// Start-up code clears the frame pointer. Elsewhere a zero may be any number.
static bool chain_has_ended(struct walker *w)
{
	uint64_t pointer;
	return w->walk->method == UNWIND_FRAME_POINTERS && w->followed_record &&
	       walker_get(w, w->arch->records->pointer, &pointer) && !pointer;
}

bool step_by_guess(struct walker *w, const struct rule *rule)
{
	if (!w->arch->record_count || (rule->cause == END_UNMAPPED && !w->is_interrupted))
		return walker_stop(w, rule->cause);
	struct link link;
	w->end = END_UNKNOWN;
	bool has_link = find_link(w, &link);
	// A chain that was sound so far and leaves the copy would have gone on in a larger one.
	bool left_copy = w->end == END_COPY_TOO_SMALL && w->followed_record;

	uint64_t return_address, sp;
	if (is_leaf(w, rule, has_link ? &link : NULL, &return_address, &sp))
		return leave_leaf(w, rule, return_address, sp);
	if (has_link && ((rule->flags & RULE_HAS_RECORD) || !may_skip_caller(w, &link)) &&
	    !w->error)
		return follow_link(w, rule, &link);
	if (chain_has_ended(w))
		return walker_stop(w, END_WHOLE);
	return walker_stop(w, left_copy ? END_COPY_TOO_SMALL : rule->cause);
}
