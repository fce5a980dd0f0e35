#include "source/gdb/link.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/bounds.h"

enum {
	LONGEST_COMMAND = 512,
	READ_SIZE = 16 << 10,
	REPEAT_BIAS = 29,
	INTERRUPT = 3,
};

#define FAREWELL (250 * MILLISECONDS)

uint64_t monotonic_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECONDS + now.tv_nsec;
}

// Gives 1 when FD is ready, 0 at the deadline, and -1 after a signal.
static int wait_for(int fd, short events, uint64_t deadline)
{
	uint64_t now = monotonic_ns(), left = deadline > now ? deadline - now : 0;
	return ppoll(&(struct pollfd){fd, events}, 1,
		     &(struct timespec){(time_t)(left / SECONDS), (long)(left % SECONDS)}, NULL);
}

struct pm_error *link_check_address(const char *address)
{
	const char *colon = strrchr(address, ':');
	uint64_t port;
	if (colon && text_to_decimal(text_of(colon + 1), &port) && port && port <= UINT16_MAX)
		return NULL;
	return error_new(PM_ERROR_ARGUMENT,
			 "--gdb wants HOST:PORT, such as localhost:3333, not '%s'", address);
}

// Gives an errno value on failure.
static int try_address(struct link *link, const struct addrinfo *address)
{
	int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd < 0)
		return errno;
	int failure = connect(fd, address->ai_addr, address->ai_addrlen) < 0 ? errno : 0;
	if (failure == EINPROGRESS) {
		failure = ETIMEDOUT;
		if (wait_for(fd, POLLOUT, monotonic_ns() + PATIENCE) > 0)
			getsockopt(fd, SOL_SOCKET, SO_ERROR, &failure,
				   &(socklen_t){sizeof(failure)});
	}
	if (failure) {
		close(fd);
		return failure;
	}
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
	link->fd = fd;
	return 0;
}

DEFINE_GUARD(freeaddrinfo, struct addrinfo)

struct pm_error *link_connect(struct link *link)
{
	TRY(link_check_address(link->name));
	const char *colon = strrchr(link->name, ':');
	struct text host = text_between(link->name, colon);
	if (text_take_prefix(&host, "["))
		text_take_suffix(&host, "]");
	AUTO_FREE char *node = host.length ? strndup(host.at, host.length) : strdup("localhost");
	TRY_ALLOC(node);
	OWNED(freeaddrinfo) struct addrinfo *addresses = NULL;
	int failure = getaddrinfo(node, colon + 1, &(struct addrinfo){.ai_socktype = SOCK_STREAM},
				  &addresses);
	if (failure)
		return error_new(PM_ERROR_SYSTEM, "cannot connect to %s: %s", link->name,
				 gai_strerror(failure));
	for (const struct addrinfo *address = addresses; address && link->fd < 0;
	     address = address->ai_next)
		failure = try_address(link, address);
	errno = failure;
	return link->fd < 0 ? error_system("cannot connect to a GDB server at %s", link->name)
			    : NULL;
}

void link_close(struct link *link)
{
	if (link->fd >= 0) {
		// Closing with unread data resets the connection, which can lose our last packet.
		char unread[4096];
		uint64_t deadline = monotonic_ns() + FAREWELL;
		while (link->awaits_ack && monotonic_ns() < deadline &&
		       wait_for(link->fd, POLLIN, deadline) > 0 && recv(link->fd, unread, 1, 0) > 0)
			link->awaits_ack = unread[0] != '+';
		shutdown(link->fd, SHUT_WR);
		while (monotonic_ns() < deadline && wait_for(link->fd, POLLIN, deadline) > 0 &&
		       recv(link->fd, unread, sizeof(unread), 0) > 0)
			;
		close(link->fd);
	}
	link->fd = -1;
	writer_deinit(&link->outgoing);
	vec_free(&link->incoming);
	vec_free(&link->reply);
}

// An ack that is due goes in the same segment, which saves the server a wake-up.
static struct pm_error *transmit(struct link *link, struct text data)
{
	struct iovec parts[] = {{"+", link->owes_ack}, {(char *)data.at, data.length}};
	ssize_t sent = sendmsg(link->fd, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2},
			       MSG_NOSIGNAL);
	link->owes_ack = false;
	if (sent < 0)
		return error_system("%s: the connection was lost", link->name);
	return (size_t)sent < data.length + parts[0].iov_len
		       ? error_new(PM_ERROR_SYSTEM, "%s: the server has stopped reading",
				   link->name)
		       : NULL;
}

static uint8_t checksum(struct text body)
{
	uint8_t sum = 0;
	for (size_t i = 0; i < body.length; i++)
		sum += body.at[i];
	return sum;
}

struct pm_error *link_send(struct link *link, const char *format, ...)
{
	char command[LONGEST_COMMAND];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(command, sizeof(command), format, arguments);
	va_end(arguments);
	link->outgoing.size = 0;
	write_format(&link->outgoing, "$%s#%02x", command, checksum(text_of(command)));
	TRY_ALLOC(!link->outgoing.failure);
	link->packets++;
	link->awaits_ack = !link->skips_acks;
	return transmit(link, writer_text(&link->outgoing));
}

struct pm_error *link_interrupt(struct link *link)
{
	return transmit(link, (struct text){&(char){INTERRUPT}, 1});
}

static struct pm_error *decode(struct link *link, struct text body)
{
	link->reply.count = 0;
	for (size_t i = 0; i < body.length; i++) {
		char c = body.at[i];
		int copies = 1;
		if (c == '*' && link->reply.count && i + 1 < body.length) {
			c = vec_last(&link->reply);
			copies = (uint8_t)body.at[++i] - REPEAT_BIAS;
		} else if (c == '}' && i + 1 < body.length) {
			c = (char)(body.at[++i] ^ 0x20);
		}
		if (link->reply.count > LIMIT_PACKET_BYTES)
			return error_new(PM_ERROR_BAD_DATA,
					 "%s: a packet is longer than the limit of %d MiB",
					 link->name, LIMIT_PACKET_BYTES >> 20);
		if (copies > 0) {
			size_t wanted = link->reply.count + copies;
			TRY_ALLOC(vec_extend(&link->reply, wanted, c));
		}
	}
	TRY_ALLOC(vec_push(&link->reply, 0));
	return NULL;
}

// Leaves ret->at NULL if no whole packet has arrived.
static struct pm_error *take_packet(struct link *link, struct text *ret)
{
	while (link->consumed < link->incoming.count) {
		const char *start = (char *)link->incoming.at + link->consumed,
			   *end = (char *)link->incoming.at + link->incoming.count;
		if (*start != '$' && *start != '%') {
			link->consumed++;
			if (*start == '-' && link->awaits_ack)
				TRY(transmit(link, writer_text(&link->outgoing)));
			link->awaits_ack &= *start != '+';
			continue;
		}
		const char *mark =
			memchr(start + link->searched, '#', end - start - link->searched);
		link->searched = (mark ?: end) - start;
		if (!mark || end - mark < 3)
			return NULL;
		link->consumed += link->searched + 3;
		link->searched = 0;
		struct text body = text_between(start + 1, mark);
		uint64_t sum;
		if (*start == '%')
			continue; // a notification, such as OpenOCD's keep-alive
		if (!text_to_hex((struct text){mark + 1, 2}, &sum) || sum != checksum(body)) {
			if (link->skips_acks)
				return error_new(PM_ERROR_BAD_DATA,
						 "%s: a packet has a wrong checksum", link->name);
			TRY(transmit(link, text_of("-")));
			continue;
		}
		link->owes_ack = !link->skips_acks;
		link->awaits_ack = false;
		TRY(decode(link, body));
		*ret = (struct text){link->reply.at, link->reply.count - 1};
		return NULL;
	}
	return NULL;
}

static struct pm_error *read_more(struct link *link)
{
	byte_vec *incoming = &link->incoming;
	if (link->consumed)
		memmove(incoming->at, incoming->at + link->consumed,
			incoming->count - link->consumed);
	incoming->count -= link->consumed;
	link->consumed = 0;
	if (incoming->count > LIMIT_PACKET_BYTES)
		return error_new(PM_ERROR_BAD_DATA,
				 "%s: a packet never ends; is this a GDB server?", link->name);
	TRY_ALLOC(vec_reserve(incoming, incoming->count + READ_SIZE));
	ssize_t size = recv(link->fd, incoming->at + incoming->count, READ_SIZE, 0);
	if (!size)
		return error_new(PM_ERROR_SYSTEM, "%s: the server closed the connection",
				 link->name);
	if (size < 0)
		return errno == EAGAIN || errno == EINTR
			       ? NULL
			       : error_system("%s: the connection was lost", link->name);
	incoming->count += size;
	return NULL;
}

struct pm_error *link_receive(struct link *link, uint64_t deadline, bool is_impatient,
			      struct text *ret)
{
	*ret = (struct text){0};
	if (link->owes_ack)
		TRY(transmit(link, text_of("")));
	// A short wait is slept through. Woken by the ack of a resume, we can be put on the core
	// where an emulator has just restarted its CPU, and then wait there for milliseconds.
	if (is_impatient && deadline < monotonic_ns() + MILLISECONDS)
		wait_for(-1, 0, deadline);
	for (bool is_last_look = false;;) {
		TRY(take_packet(link, ret));
		if (ret->at || is_last_look)
			return NULL;
		int ready = wait_for(link->fd, POLLIN, deadline);
		if (!ready || (ready < 0 && is_impatient))
			return NULL;
		TRY(read_more(link));
		is_last_look = monotonic_ns() >= deadline;
	}
}

size_t hex_decode(struct text hex, void *to, size_t room)
{
	size_t count = 0;
	for (; count < MIN(room, hex.length / 2); count++) {
		int high = hex_value(hex.at[2 * count]), low = hex_value(hex.at[2 * count + 1]);
		if (high < 0 || low < 0)
			break;
		((uint8_t *)to)[count] = high << 4 | low;
	}
	return count;
}
