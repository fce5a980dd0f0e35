#include "source/gdb/session.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/bounds.h"

enum {
	GDB_SIGINT = 2,
	SMALLEST_PACKET = 128,
	USUAL_PACKET = 512, // for a server that does not say
	LARGEST_PACKET = 16384,
};

bool reply_is_error(struct text reply)
{
	return reply.length && reply.at[0] == 'E' &&
	       (reply.length == 3 || reply.at[1] == '.' || reply.at[1] == ' ');
}

static bool is_console_output(struct text packet)
{
	return packet.length % 2 && packet.at[0] == 'O';
}

uint64_t session_parse_thread(struct session *session, struct text id)
{
	uint64_t thread;
	if (text_take_prefix(&id, "p") &&
	    !text_to_hex(text_take_until(&id, '.'), &session->process))
		return 0;
	return text_to_hex(id, &thread) ? thread : 0;
}

const char *session_format_thread(const struct session *session, uint64_t thread, char text[40])
{
	if (session->process)
		snprintf(text, 40, "p%" PRIx64 ".%" PRIx64, session->process, thread);
	else
		snprintf(text, 40, "%" PRIx64, thread);
	return text;
}

struct pm_error *session_take_stop(struct session *session, struct text packet, bool *ret)
{
	uint64_t signal;
	*ret = packet.length >= 3 && packet.at[0] && strchr("STWX", packet.at[0]) &&
	       text_to_hex((struct text){packet.at + 1, 2}, &signal);
	if (!*ret)
		return NULL;
	session->may_be_halted = packet.at[0] == 'S' || packet.at[0] == 'T';
	if (!session->may_be_halted)
		return error_new(PM_ERROR_SYSTEM, "%s: the target has exited", session->link.name);
	session->stop = (struct stop){signal};
	for (struct text rest = text_after(packet, 3); rest.length;) {
		struct text value = text_take_until(&rest, ';'), key = text_take_until(&value, ':');
		if (text_is(key, "thread"))
			session->stop.thread = session_parse_thread(session, value);
		session->stop.has_reason |=
			text_ends_with(key, "break") || text_ends_with(key, "watch");
	}
	return NULL;
}

static struct pm_error *receive_in_time(struct session *session, uint64_t deadline,
					struct text *ret)
{
	TRY(link_receive(&session->link, deadline, false, ret));
	if (ret->at && monotonic_ns() <= deadline + PATIENCE)
		return NULL;
	return error_new(PM_ERROR_SYSTEM, "%s: the server has not answered for %llu seconds%s",
			 session->link.name, PATIENCE / SECONDS,
			 session->link.packets > 1
				 ? ""
				 : "; is it a GDB server, and is no other client connected?");
}

// A stop that comes now is a late or a second one: QEMU sends one whenever it is disturbed.
struct pm_error *session_reply(struct session *session, struct text *ret)
{
	uint64_t deadline = monotonic_ns() + PATIENCE;
	for (bool is_stop = true; is_stop || is_console_output(*ret);) {
		TRY(receive_in_time(session, deadline, ret));
		TRY(session_take_stop(session, *ret, &is_stop));
	}
	return NULL;
}

static struct pm_error *await_stop(struct session *session)
{
	uint64_t deadline = monotonic_ns() + PATIENCE;
	for (bool is_stop = false; !is_stop;) {
		struct text packet;
		TRY(receive_in_time(session, deadline, &packet));
		TRY(session_take_stop(session, packet, &is_stop));
	}
	return NULL;
}

static struct pm_error *negotiate(struct session *session)
{
	struct text reply;
	uint64_t size = USUAL_PACKET;
	bool can_skip_acks = false;
	session->link.owes_ack = true; // OpenOCD waits for a first byte
	TRY(SESSION_ASK(session, &reply, "qSupported:swbreak+;hwbreak+;xmlRegisters=i386,arm"));
	while (reply.length) {
		struct text feature = text_take_until(&reply, ';');
		if (text_take_prefix(&feature, "PacketSize=") && !text_to_hex(feature, &size))
			size = USUAL_PACKET;
		can_skip_acks |= text_is(feature, "QStartNoAckMode+");
		session->has_features |= text_is(feature, "qXfer:features:read+");
		session->has_threads_list |= text_is(feature, "qXfer:threads:read+");
		session->has_memory_map |= text_is(feature, "qXfer:memory-map:read+");
	}
	// Half, less room for the framing, in whole words.
	session->longest_read = (MIN(MAX(size, SMALLEST_PACKET), LARGEST_PACKET) / 2 - 8) & ~7ull;
	if (can_skip_acks) {
		TRY(SESSION_ASK(session, &reply, "QStartNoAckMode"));
		session->link.skips_acks = text_is(reply, "OK");
	}
	return NULL;
}

struct pm_error *session_ask_for_stop(struct session *session)
{
	TRY(link_send(&session->link, "?"));
	return await_stop(session);
}

struct pm_error *session_open(struct session *session)
{
	if (session->link.fd < 0)
		TRY(link_connect(&session->link));
	session->may_be_halted = true; // servers halt the target on connecting
	TRY(negotiate(session));
	return session_ask_for_stop(session);
}

// Not by detaching, after which OpenOCD and probe-rs leave the target halted.
void session_close(struct session *session)
{
	if (session->may_be_halted)
		pm_error_free(session_resume(session));
	link_close(&session->link);
}

struct pm_error *session_resume(struct session *session)
{
	TRY(link_send(&session->link, "c"));
	session->may_be_halted = false;
	return NULL;
}

struct pm_error *session_wait(struct session *session, uint64_t deadline)
{
	for (bool is_stop = false; !is_stop;) {
		struct text packet;
		TRY(link_receive(&session->link, deadline, true, &packet));
		if (!packet.at)
			break;
		TRY(session_take_stop(session, packet, &is_stop));
		if (reply_is_error(packet)) {
			session->may_be_halted = true;
			return error_new(PM_ERROR_SYSTEM,
					 "%s: the server refuses to resume the target (%s)",
					 session->link.name, packet.at);
		}
		if (monotonic_ns() >= deadline)
			break;
	}
	return NULL;
}

struct pm_error *session_halt(struct session *session, bool *is_ours)
{
	session->may_be_halted = true;
	TRY(link_interrupt(&session->link));
	TRY(await_stop(session));
	// J-Link answers an interrupt with SIGTRAP, which from the others means a breakpoint.
	bool is_sigint = session->stop.signal == GDB_SIGINT;
	session->answers_with_sigint |= is_sigint;
	*is_ours = !session->stop.has_reason && (is_sigint || !session->answers_with_sigint);
	return NULL;
}

struct pm_error *session_read(struct session *session, uint64_t address, void *to, size_t size,
			      size_t *ret)
{
	*ret = 0;
	for (size_t got = 1; got && *ret < size; *ret += got) {
		struct text reply;
		size_t wanted = MIN(size - *ret, session->longest_read);
		TRY(SESSION_ASK(session, &reply, "m%" PRIx64 ",%zx", address + *ret, wanted));
		got = reply_is_error(reply) ? 0 : hex_decode(reply, (char *)to + *ret, wanted);
	}
	return NULL;
}

struct pm_error *session_read_document(struct session *session, const char *object,
				       const char *name, struct writer *out)
{
	for (struct text reply; out->size < LIMIT_PACKET_BYTES && !out->failure;) {
		TRY(SESSION_ASK(session, &reply, "qXfer:%s:read:%s:%zx,%zx", object, name,
				out->size, session->longest_read));
		bool has_more = text_take_prefix(&reply, "m");
		if (has_more || text_take_prefix(&reply, "l"))
			write_text(out, reply);
		if (!has_more || !reply.length)
			break;
	}
	TRY_ALLOC(!out->failure);
	return NULL;
}

static struct pm_error *try_monitor_command(struct session *session, const char *command,
					    bool *is_done)
{
	AUTO(writer_deinit) struct writer hex = {0};
	for (const char *at = command; *at; at++)
		write_format(&hex, "%02x", *at);
	TRY(link_send(&session->link, "qRcmd,%s", writer_text(&hex).at));
	uint64_t deadline = monotonic_ns() + 3 * PATIENCE;
	*is_done = true;
	for (bool goes_on = true; goes_on;) {
		struct text packet;
		char said[256] = {0};
		TRY(receive_in_time(session, deadline, &packet));
		TRY(session_take_stop(session, packet, &goes_on));
		hex_decode(text_after(packet, is_console_output(packet)), said, sizeof(said) - 1);
		goes_on |= is_console_output(packet);
		// Some servers complain and then say OK.
		*is_done &= packet.length && !reply_is_error(packet) &&
			    !strcasestr(said, "unknown") && !strcasestr(said, "invalid") &&
			    !strcasestr(said, "not supported");
	}
	return NULL;
}

struct pm_error *session_reset(struct session *session)
{
	static const char *const commands[] = {"reset halt", "system_reset", "reset"};
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		bool is_done;
		TRY(try_monitor_command(session, commands[i], &is_done));
		if (is_done)
			return NULL;
	}
	return error_new(PM_ERROR_UNSUPPORTED,
			 "%s: the server knows no command to reset the target", session->link.name);
}
