// Steps from a Cortex-M exception handler to the code that it interrupted.
#include "unwind/walker.h"

// The bits of EXC_RETURN. Before ARMv8-M, those about security are always set.
enum {
	TAKEN_TO_SECURE = 1 << 0,
	ON_PROCESS_STACK = 1 << 2,
	WITHOUT_FLOATS = 1 << 4,
	WITHOUT_CALLEE_SAVED = 1 << 5,
	ON_SECURE_STACK = 1 << 6,
};

enum {
	BASIC_FRAME_SIZE = 0x20,
	FLOAT_STATE_SIZE = 0x48,
	SECURE_FLOAT_STATE_SIZE = 0x40, // s16 to s31
	CALLEE_STATE_SIZE = 0x28,	// a signature, a spare word, and r4 to r11
	XPSR_PADDED = 1 << 9,
	FPCCR_TREAT_AS_SECURE = 1 << 26,
};

static const uint32_t integrity_signature = 0xfefa125a;

// Each of these registers tells where one frame is, so a second use would go round in a circle.
static bool spend(struct walker *w, unsigned number, uint64_t *ret)
{
	if ((w->spent & register_bit(number)) || !walker_get_special(w, number, ret))
		return false;
	w->spent |= register_bit(number);
	return true;
}

static bool find_frame(struct walker *w, uint32_t code, uint64_t *ret)
{
	bool is_secure = code & ON_SECURE_STACK, on_process_stack = code & ON_PROCESS_STACK;
	bool changes_state = is_secure != !!(code & TAKEN_TO_SECURE);
	*ret = walker_sp(w);
	if (!on_process_stack)
		return !changes_state ||
		       spend(w, is_secure ? CORTEX_M_MSP_S : CORTEX_M_MSP_NS, ret);
	if (!changes_state && spend(w, CORTEX_M_PSP, ret))
		return true;
	if (spend(w, is_secure ? CORTEX_M_PSP_S : CORTEX_M_PSP_NS, ret))
		return true;
	// Some servers hide the process stack pointer. The FPU remembers where the latest frame
	// with floating-point state has room for it, which helps unless a later frame has any.
	if ((code & WITHOUT_FLOATS) || !spend(w, CORTEX_M_FPCAR, ret) || *ret < BASIC_FRAME_SIZE)
		return false;
	*ret -= BASIC_FRAME_SIZE + (code & WITHOUT_CALLEE_SAVED ? 0 : CALLEE_STATE_SIZE);
	return true;
}

// Secure code's other registers are stacked too when a Non-secure handler interrupts it.
static bool take_callee_state(struct walker *w, uint32_t code, uint64_t *frame)
{
	uint64_t signature;
	if ((code & WITHOUT_CALLEE_SAVED) &&
	    (!(code & ON_SECURE_STACK) || (code & TAKEN_TO_SECURE)))
		return true;
	if (!walker_read(w, *frame, &signature))
		return false;
	if ((signature & ~1u) != integrity_signature)
		return walker_stop(w, END_BAD_FRAME);
	for (unsigned number = 4; number <= 11; number++)
		walker_set_slot(w, number, *frame + 8 + 4 * (number - 4));
	*frame += CALLEE_STATE_SIZE;
	return true;
}

static uint64_t float_state_size(struct walker *w, uint32_t code)
{
	uint64_t control;
	if (code & WITHOUT_FLOATS)
		return 0;
	bool has_all = (code & ON_SECURE_STACK) &&
		       walker_get_special(w, CORTEX_M_FPCCR, &control) &&
		       (control & FPCCR_TREAT_AS_SECURE);
	return FLOAT_STATE_SIZE + (has_all ? SECURE_FLOAT_STATE_SIZE : 0);
}

// Secure code that calls out leaves its return address and part of xPSR on its own stack.
static bool return_to_secure_code(struct walker *w)
{
	uint64_t frame, address;
	const struct rule *caller;
	for (unsigned stack = CORTEX_M_MSP_S; stack <= CORTEX_M_PSP_S; stack++) {
		if (!spend(w, stack, &frame) || !walker_read(w, frame, &address) ||
		    is_exception_return(w->arch, address))
			continue;
		if (!walker_find_caller(w, address, &caller))
			return false;
		if (caller->flags & RULE_AFTER_CALL) {
			walker_set(w, w->arch->sp, frame + 8);
			return walker_return_to(w, address);
		}
	}
	return walker_stop(w, END_BAD_FRAME);
}

bool step_out_of_exception(struct walker *w, uint32_t return_code)
{
	static const uint8_t stacked[] = {0, 1, 2, 3, 12, 14};
	uint64_t frame, pc, status;
	if (return_code >> 24 == 0xfe)
		return return_to_secure_code(w);
	if (return_code < 0xffffff80 || !find_frame(w, return_code, &frame))
		return walker_stop(w, END_BAD_FRAME);
	if (!take_callee_state(w, return_code, &frame) || !walker_read(w, frame + 0x18, &pc) ||
	    !walker_read(w, frame + 0x1c, &status))
		return false;
	if (!(return_code & WITHOUT_FLOATS))
		w->spent |= register_bit(CORTEX_M_FPCAR);
	for (size_t i = 0; i < ARRAY_SIZE(stacked); i++)
		walker_set_slot(w, stacked[i], frame + 4 * i);
	walker_set(w, w->arch->sp,
		   frame + BASIC_FRAME_SIZE + float_state_size(w, return_code) +
			   (status & XPSR_PADDED ? 4 : 0));
	walker_resume_at(w, pc);
	return true;
}
