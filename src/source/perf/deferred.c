#include "source/perf/deferred.h"

static void held_destroy(struct held_sample *held)
{
	if (held)
		vec_free(&held->chain);
	free(held);
}
DEFINE_GUARD(held_destroy, struct held_sample)

static void move_all(struct held_list *to, struct held_list *from)
{
	if (!from->first)
		return;
	*(to->first ? &to->last->next : &to->first) = from->first;
	to->last = from->last;
	*from = (struct held_list){0};
}

struct pm_error *deferred_hold(struct deferred_chains *deferred, int32_t tid,
			       const struct event *event)
{
	uint32_t row = id_map_get(&deferred->list_of_tid, (uint32_t)tid);
	if (row == NO_ID) {
		row = deferred->lists.count;
		TRY_ALLOC(vec_push(&deferred->lists, (struct held_list){0}) &&
			  id_map_set(&deferred->list_of_tid, (uint32_t)tid, row));
	}
	OWNED(held_destroy) struct held_sample *held = calloc(1, sizeof(*held));
	TRY_ALLOC(held);
	struct bytes chain = event->evidence.chain;
	TRY_ALLOC(vec_append(&held->chain, chain.data, chain.size / sizeof(uint64_t)));
	if (vec_last(&held->chain) != CHAIN_USER_DEFERRED)
		held->cookie = held->chain.at[--held->chain.count];
	held->chain.count--;
	held->event = *event;
	held->event.evidence.user = NULL;
	held->event.sample.end = END_NO_USER_STACK;

	struct held_list *list = &deferred->lists.at[row];
	if (list->first && list->first->cookie != held->cookie)
		move_all(&deferred->ready, list);
	struct held_sample *added = TAKE(held);
	move_all(list, &(struct held_list){added, added});
	return NULL;
}

struct pm_error *deferred_complete(struct deferred_chains *deferred, int32_t tid, uint64_t cookie,
				   struct perf_words user, bool swap)
{
	uint32_t row = id_map_get(&deferred->list_of_tid, (uint32_t)tid);
	if (row == NO_ID)
		return NULL;
	struct held_list *list = &deferred->lists.at[row];
	for (struct held_sample *held = list->first; held; held = held->next) {
		if (held->cookie && held->cookie != cookie)
			continue;
		TRY_ALLOC(vec_push(&held->chain, CHAIN_USER));
		for (size_t i = 0; i < user.count; i++)
			TRY_ALLOC(vec_push(&held->chain, perf_word(user, i, swap)));
		held->event.sample.end = END_UNKNOWN;
	}
	move_all(&deferred->ready, list);
	return NULL;
}

void deferred_give_up(struct deferred_chains *deferred)
{
	vec_each(list, &deferred->lists)
		move_all(&deferred->ready, list);
}

void deferred_take(struct deferred_chains *deferred, struct event *ret)
{
	held_destroy(deferred->taken);
	struct held_sample *held = deferred->taken = deferred->ready.first;
	deferred->ready.first = held->next;
	*ret = held->event;
	ret->evidence.chain = (struct bytes){(const uint8_t *)held->chain.at,
					     held->chain.count * sizeof(uint64_t)};
}

void deferred_deinit(struct deferred_chains *deferred)
{
	deferred_give_up(deferred);
	for (struct event discarded; deferred->ready.first;)
		deferred_take(deferred, &discarded);
	held_destroy(deferred->taken);
	vec_free(&deferred->lists);
	id_map_deinit(&deferred->list_of_tid);
}
