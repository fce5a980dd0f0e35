#include "source/perf/order.h"

#include <unistd.h>

#include "base/sort.h"

enum {
	MOST_STASHED_IN_MEMORY = 16 << 20,
	RELEASE_EVERY = 4 << 20,
};

// What precedes a copied record's body.
struct copy_header {
	uint64_t offset;
	uint32_t size;
	uint16_t type, misc;
};

static struct pm_error *stash_put(struct stash *stash, const struct raw_record *record,
				  uint64_t *place)
{
	if (stash->recent.count > MOST_STASHED_IN_MEMORY) {
		if (!stash->has_file)
			TRY(file_create_scratch(&stash->fd));
		stash->has_file = true;
		if (lseek(stash->fd, stash->spilled, SEEK_SET) < 0 ||
		    !write_fully(stash->fd, stash->recent.at, stash->recent.count))
			return error_system("cannot write a scratch file to sort records in");
		stash->spilled += stash->recent.count;
		stash->recent.count = 0;
	}
	*place = stash->spilled + stash->recent.count;
	struct copy_header header = {record->offset, record->body.size, record->type, record->misc};
	TRY_ALLOC(vec_append(&stash->recent, &header, sizeof(header)) &&
		  vec_append(&stash->recent, record->body.data, record->body.size));
	return NULL;
}

static struct pm_error *stash_get(struct record_order *order, const struct stash *stash,
				  uint64_t place, struct raw_record *ret)
{
	struct copy_header header;
	const uint8_t *body;
	if (place >= stash->spilled) {
		const uint8_t *copy = stash->recent.at + (place - stash->spilled);
		memcpy(&header, copy, sizeof(header));
		body = copy + sizeof(header);
	} else {
		bool read = pread(stash->fd, &header, sizeof(header), place) == sizeof(header);
		TRY_ALLOC(!read || vec_reserve(&order->reread, (size_t)header.size + 1));
		if (!read || pread(stash->fd, order->reread.at, header.size,
				   place + sizeof(header)) != (ssize_t)header.size)
			return error_system("cannot read back a scratch file");
		body = order->reread.at;
	}
	*ret = (struct raw_record){
		header.type, header.misc, false, header.offset, {body, header.size}};
	return NULL;
}

// All that the last mark released is taken, and with it all copies of the round before.
static void forget_taken(struct record_order *order)
{
	order->waiting.count -= order->ready;
	if (order->ready)
		memmove(order->waiting.at, order->waiting.at + order->ready,
			order->waiting.count * vec_item_size(&order->waiting));
	order->next = order->ready = 0;
	struct stash *stash = &order->stashes[++order->round % ORDER_STASHES];
	stash->spilled = stash->recent.count = 0;
	order->is_marked = false;
}

struct pm_error *record_order_add(struct record_order *order, size_t stream,
				  const struct raw_record *record, uint64_t time)
{
	if (UNLIKELY(order->is_marked))
		forget_taken(order);
	struct waiting_record waiting = {time, record->offset, ORDER_STASHES + stream};
	if (!record->is_mapped) {
		waiting.store = order->round % ORDER_STASHES;
		TRY(stash_put(&order->stashes[waiting.store], record, &waiting.place));
	}
	TRY_ALLOC(vec_push(&order->waiting, waiting));
	order->latest = MAX(order->latest, time);
	return NULL;
}

struct pm_error *record_order_mark(struct record_order *order, bool is_end)
{
	if (!order->is_marked)
		TRY_ALLOC(vec_sort_by_key(&order->waiting));
	order->ready =
		vec_count_up_to(&order->waiting, is_end ? UINT64_MAX : order->latest_at_mark);
	order->latest_at_mark = order->latest;
	order->is_marked = true;
	return NULL;
}

static const uint8_t *mapped_header(const struct record_order *order,
				    const struct waiting_record *waiting)
{
	return order->streams[waiting->store - ORDER_STASHES].input->file.bytes.data +
	       waiting->place;
}

// Taking records touches pages that the streams have already given back.
static void release_pages(struct record_order *order)
{
	for (size_t i = 0; i < order->stream_count; i++) {
		const struct input *input = order->streams[i].input;
		file_release(&input->file, 0, input->released);
	}
	order->taken_bytes = 0;
}

struct pm_error *record_order_take(struct record_order *order, struct raw_record *ret)
{
	const struct waiting_record *waiting = &order->waiting.at[order->next++];
	if (waiting->store < ORDER_STASHES)
		return stash_get(order, &order->stashes[waiting->store], waiting->place, ret);
	if (order->taken_bytes > RELEASE_EVERY)
		release_pages(order);
	const uint8_t *from = mapped_header(order, waiting);
	struct record_header header = record_header_read(from, order->streams[0].swap);
	*ret = (struct raw_record){
		header.type,
		header.misc,
		true,
		waiting->place,
		{from + PERF_RECORD_HEADER_SIZE, header.size - PERF_RECORD_HEADER_SIZE}};
	order->taken_bytes += header.size;
	return NULL;
}

void record_order_deinit(struct record_order *order)
{
	for (size_t i = 0; i < ORDER_STASHES; i++) {
		vec_free(&order->stashes[i].recent);
		if (order->stashes[i].has_file)
			close(order->stashes[i].fd);
	}
	vec_free(&order->waiting);
	vec_free(&order->reread);
}
