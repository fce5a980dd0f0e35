// A conversation with one GDB server. However it ends, the target is left running.
#pragma once

#include "source/gdb/link.h"

struct stop {
	unsigned signal;
	uint64_t thread; // or 0
	bool has_reason; // a breakpoint or watchpoint
};

struct session {
	struct link link;
	size_t longest_read;				     // in bytes of memory
	bool has_features, has_threads_list, has_memory_map; // the documents that it offers
	bool may_be_halted;
	bool answers_with_sigint; // so a stop with any other signal was not ours
	struct stop stop;
	uint64_t process, selected_thread;
};

// Leaves the target halted. If link.fd is not -1, that connection is used.
struct pm_error *session_open(struct session *session);
void session_close(struct session *session);

// Gives the reply to the packet just sent. An empty one means "unsupported".
struct pm_error *session_reply(struct session *session, struct text *ret);

#define SESSION_ASK(session, reply, ...) \
	(link_send(&(session)->link, __VA_ARGS__) ?: session_reply(session, reply))

// "E01" is one, but "E0123456" is data.
bool reply_is_error(struct text reply);

// Takes in PACKET if it is a stop reply, and says so. The end of the target is an error.
struct pm_error *session_take_stop(struct session *session, struct text packet, bool *ret);

// "1f" or "p1.1f". Gives 0 for anything else.
uint64_t session_parse_thread(struct session *session, struct text id);
const char *session_format_thread(const struct session *session, uint64_t thread, char text[40]);

struct pm_error *session_resume(struct session *session);

// For a target that has halted without saying so.
struct pm_error *session_ask_for_stop(struct session *session);

// Lets the target run until DEADLINE, a signal, or a stop of its own, which sets may_be_halted.
struct pm_error *session_wait(struct session *session, uint64_t deadline);

// Sets IS_OURS to false if the target turns out to have stopped by itself.
struct pm_error *session_halt(struct session *session, bool *is_ours);

// Gives how many bytes could be read, from the first on.
struct pm_error *session_read(struct session *session, uint64_t address, void *to, size_t size,
			      size_t *ret);

// Reads a qXfer document into OUT, which stays empty if there is none.
struct pm_error *session_read_document(struct session *session, const char *object,
				       const char *name, struct writer *out);

// Resets the target and leaves it halted.
struct pm_error *session_reset(struct session *session);
