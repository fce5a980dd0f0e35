// Steps through Xtensa's register windows.
//
// A call rotates the register file by 4, 8 or 12, as the top two bits of the return address tell.
// The caller's a0 and a1 stay in the file until it overflows, and then go just below the callee's
// stack pointer.
#include "unwind/walker.h"

enum {
	RETURN = 0,
	SP = 1,
	REGION_MASK = 0x3fffffff,
};

static uint32_t window_register(const struct register_file *file, unsigned window, unsigned number)
{
	return file->value[(4 * window + number) % file->count];
}

void registers_from_file(const struct register_file *file, struct registers *registers)
{
	bool has_base = registers->known & register_bit(XTENSA_WINDOWBASE);
	unsigned base = has_base ? registers->value[XTENSA_WINDOWBASE] % 16 : 0;
	for (unsigned number = 0; number < 16 && file->count; number++)
		registers_set(&arch_xtensa, registers, number, window_register(file, base, number));
}

static bool take_live_window(struct walker *w, unsigned rotation)
{
	const struct register_file *file = w->walk->register_file;
	uint64_t base, live;
	unsigned windows = file ? file->count / 4 : 0;
	w->windows_left_behind += rotation;
	if (w->windows_left_behind >= windows || !walker_get(w, XTENSA_WINDOWBASE, &base) ||
	    !walker_get(w, XTENSA_WINDOWSTART, &live))
		return false;
	unsigned window = (base + windows - w->windows_left_behind) % windows;
	if (!(live >> window & 1)) {
		w->windows_left_behind = windows; // so are all older ones spilled
		return false;
	}
	walker_set(w, RETURN, window_register(file, window, RETURN));
	walker_set(w, SP, window_register(file, window, SP));
	return true;
}

static bool return_within_region(struct walker *w, uint64_t link)
{
	return walker_return_to(w, (link & REGION_MASK) | (w->registers->pc & ~REGION_MASK));
}

// Before `entry` has run, the registers are still the caller's.
static bool step_from_entry(struct walker *w)
{
	uint64_t status, link;
	if (!walker_get(w, XTENSA_PS, &status) ||
	    !walker_get(w, 4 * bit_field(status, 16, 2), &link))
		return false;
	w->cfa = walker_sp(w);
	return link & REGION_MASK ? return_within_region(w, link) : walker_stop(w, END_WHOLE);
}

bool step_by_window(struct walker *w, const struct rule *rule)
{
	uint64_t link, sp = walker_sp(w), caller_sp;
	if (rule->kind == RULE_WINDOW_ENTRY && w->is_interrupted)
		return step_from_entry(w);
	if (!walker_get(w, RETURN, &link))
		return false;
	if (!(link & REGION_MASK))
		return walker_stop(w, END_WHOLE);
	if (!(link >> 30)) // call0 has no window
		return walker_stop(w, END_NO_UNWIND_INFO);
	if (!take_live_window(w, link >> 30)) {
		// The caller is known even if its registers are not. With the stack pointer
		// unchanged, its own step fails on the same slots.
		walker_set_slot(w, RETURN, sp - 16);
		if (walker_read(w, sp - 12, &caller_sp) && caller_sp > sp)
			walker_set(w, SP, caller_sp);
		else if (w->end != END_COPY_TOO_SMALL)
			walker_forget(w, RETURN);
	}
	w->cfa = walker_sp(w) > sp ? walker_sp(w) : 0;
	return return_within_region(w, link);
}
