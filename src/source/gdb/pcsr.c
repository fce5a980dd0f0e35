#include "source/gdb/pcsr.h"

#define DEMCR_ADDRESS 0xe000edfc
#define PCSR_ADDRESS 0xe000101c
#define TRACE_ENABLE (1u << 24)
#define NO_SAMPLE UINT32_MAX
#define TRIAL (500 * MILLISECONDS)

static struct pm_error *read_word(const struct pcsr *pcsr, struct session *session,
				  uint32_t address, uint32_t *ret, bool *is_read)
{
	uint8_t word[4] = {0};
	size_t size;
	TRY(session_read(session, address, word, sizeof(word), &size));
	*is_read = size == sizeof(word);
	*ret = load_u32(word, pcsr->swap);
	return NULL;
}

// The debugger has bits of its own in this register, so only ours changes.
static struct pm_error *switch_trace(struct pcsr *pcsr, struct session *session, bool on)
{
	uint32_t control;
	bool is_read;
	TRY(read_word(pcsr, session, DEMCR_ADDRESS, &control, &is_read));
	if (!is_read || !(control & TRACE_ENABLE) != on)
		return NULL;
	control ^= TRACE_ENABLE;
	pcsr->has_enabled_trace = on;
	struct text reply;
	return SESSION_ASK(session, &reply, "M%x,4:%08x", DEMCR_ADDRESS,
			   load_u32(&control, pcsr->swap == HOST_IS_BIG_ENDIAN));
}

struct pm_error *pcsr_restore(struct pcsr *pcsr, struct session *session)
{
	return pcsr->has_enabled_trace ? switch_trace(pcsr, session, false) : NULL;
}

// QEMU halts at the first byte and drops the packet, and newer versions do not even report the
// stop. pyOCD answers only after the next stop.
static struct pm_error *read_while_running(struct pcsr *pcsr, struct session *session)
{
	struct text reply;
	bool is_stop;
	TRY(session_resume(session));
	TRY(session_wait(session, monotonic_ns() + 20 * MILLISECONDS));
	TRY(link_send(&session->link, "m%x,4", PCSR_ADDRESS));
	TRY(link_receive(&session->link, monotonic_ns() + TRIAL, false, &reply));
	TRY(session_take_stop(session, reply, &is_stop));
	uint8_t word[4];
	if (reply.at && !is_stop) {
		pcsr->is_usable = !session->may_be_halted && !reply_is_error(reply) &&
				  hex_decode(reply, word, 4) == 4 && load_u32(word, false);
		return NULL;
	}
	if (!is_stop) {
		session->may_be_halted = true;
		TRY(link_interrupt(&session->link));
		TRY(link_receive(&session->link, monotonic_ns() + TRIAL, false, &reply));
		TRY(reply.at ? session_take_stop(session, reply, &is_stop) : NULL);
	}
	if (!is_stop)
		TRY(session_ask_for_stop(session));
	return link_receive(&session->link, monotonic_ns() + TRIAL / 4, false, &reply);
}

struct pm_error *pcsr_try(struct pcsr *pcsr, struct session *session)
{
	TRY(switch_trace(pcsr, session, true));
	TRY(read_while_running(pcsr, session));
	if (pcsr->is_usable)
		return NULL;
	bool is_ours;
	if (!session->may_be_halted)
		TRY(session_halt(session, &is_ours));
	TRY(pcsr_restore(pcsr, session));
	return session_resume(session);
}

struct pm_error *pcsr_read(const struct pcsr *pcsr, struct session *session, uint64_t *ret,
			   bool *has_pc)
{
	uint32_t pc;
	TRY(read_word(pcsr, session, PCSR_ADDRESS, &pc, has_pc));
	*has_pc &= pc != NO_SAMPLE && !session->may_be_halted;
	*ret = pc;
	return NULL;
}
