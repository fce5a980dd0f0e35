// Packets of the GDB remote protocol, over TCP. Every wait has a deadline.
#pragma once

#include "base/cursor.h"
#include "base/vec.h"
#include "base/writer.h"

#define MILLISECONDS 1000000ull
#define SECONDS 1000000000ull

// A server that takes longer than this to answer is given up on.
#define PATIENCE (3 * SECONDS)

// Set FD to -1 and NAME, and leave the rest zero.
struct link {
	const char *name; // HOST:PORT
	int fd;
	bool skips_acks, owes_ack, awaits_ack;
	uint64_t packets;	// that we have sent
	struct writer outgoing; // the last of them
	byte_vec incoming;
	size_t consumed, searched;
	VEC(char) reply;
};

uint64_t monotonic_ns(void);

// An error unless ADDRESS is HOST:PORT, :PORT or [IPv6]:PORT.
struct pm_error *link_check_address(const char *address);
struct pm_error *link_connect(struct link *link);

// Lets the server take in what was sent, then hangs up.
void link_close(struct link *link);

struct pm_error *link_send(struct link *link, const char *format, ...) PRINTF(2);
struct pm_error *link_interrupt(struct link *link);

// Gives the next packet, decoded and ending in NUL, until the next call. ret->at is NULL if
// DEADLINE passes first, or, where IS_IMPATIENT, a signal arrives.
struct pm_error *link_receive(struct link *link, uint64_t deadline, bool is_impatient,
			      struct text *ret);

// Turns pairs of hex digits into at most ROOM bytes, as far as they go, and says how many.
size_t hex_decode(struct text hex, void *to, size_t room);
