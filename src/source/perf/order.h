// Puts records in time order.
//
// perf writes each CPU's buffer in turn, and a mark after each round over them. At a mark, all
// records up to the latest time of the round before can be released. So a record waits for at most
// two marks, or for the end in a file that has none. A mapped record waits as a pointer. Any other
// is copied, to memory at first and to a scratch file when there is much.
#pragma once

#include "source/perf/stream.h"

struct waiting_record {
	uint64_t time;
	uint64_t place; // the offset of its header in its file, or of its copy
	uint32_t store; // a stash, or else a stream's index plus ORDER_STASHES
};

struct stash {
	byte_vec recent;
	uint64_t spilled; // bytes in the scratch file; the recent ones follow them
	int fd;
	bool has_file;
};

enum {
	ORDER_STASHES = 2
};

struct record_order {
	const struct record_stream *streams; // borrowed
	size_t stream_count;
	VEC(struct waiting_record) waiting;
	size_t next, ready; // those from next to ready are released, and not yet taken
	uint64_t latest, latest_at_mark;
	struct stash stashes[ORDER_STASHES]; // this round's copies and the last one's
	unsigned round;
	bool is_marked; // nothing was added since the last mark
	uint64_t taken_bytes;
	byte_vec reread;
};

// Call only when none is ready.
struct pm_error *record_order_add(struct record_order *order, size_t stream,
				  const struct raw_record *record, uint64_t time);

struct pm_error *record_order_mark(struct record_order *order, bool is_end);

static inline bool record_order_has_ready(const struct record_order *order)
{
	return order->next < order->ready;
}

// The record lasts until the next call of any of these.
struct pm_error *record_order_take(struct record_order *order, struct raw_record *ret);

void record_order_deinit(struct record_order *order);
