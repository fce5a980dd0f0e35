#include "pipeline/lookahead.h"

// How far before its turn a sample takes each step.
enum {
	PREPARE_AHEAD = 10,
	FETCH_AHEAD = 5,
};

static struct queued_event *at(struct lookahead *lookahead, size_t place)
{
	return &lookahead->queue[place % LOOKAHEAD_EVENTS];
}

static struct pm_error *read_one(struct lookahead *lookahead, struct source *source,
				 struct stack_builder *builder)
{
	struct queued_event *queued = at(lookahead, lookahead->read);
	struct bytes *chain = &queued->event.evidence.chain;
	TRY(source->ops->next(source, &queued->event));
	lookahead->read++;
	queued->key.state = CHAIN_UNHASHED;
	if (queued->event.type == EVENT_SAMPLE)
		TRY(stack_builder_foresee(builder, &queued->event, &queued->key));
	lookahead->is_blocked =
		queued->key.state == CHAIN_UNHASHED || chain->size > sizeof(queued->chain);
	if (!lookahead->is_blocked)
		chain->data = memcpy(queued->chain, chain->data, chain->size);
	return NULL;
}

static struct pm_error *work_ahead(struct lookahead *lookahead, struct stack_builder *builder)
{
	struct queued_event *near = at(lookahead, lookahead->taken + FETCH_AHEAD);
	if (lookahead->taken + FETCH_AHEAD < lookahead->prepared && near->key.state == CHAIN_TRACED)
		stack_path_fetch_rows(&near->key.path, &builder->sites.workspace->profile);
	// In order, so that locations get the ids that they would without this.
	while (lookahead->prepared < MIN(lookahead->read, lookahead->taken + PREPARE_AHEAD)) {
		struct queued_event *far = at(lookahead, lookahead->prepared++);
		if (far->key.state == CHAIN_HASHED)
			TRY(stack_builder_prepare(builder, &far->event, &far->key));
	}
	return NULL;
}

struct pm_error *lookahead_next(struct lookahead *lookahead, struct source *source,
				struct stack_builder *builder, struct queued_event **ret)
{
	if (lookahead->taken == lookahead->read) {
		lookahead->taken = lookahead->prepared = lookahead->read = 0;
		lookahead->is_blocked = false;
	}
	while (!lookahead->is_blocked && lookahead->read - lookahead->taken < LOOKAHEAD_EVENTS)
		TRY(read_one(lookahead, source, builder));
	if (lookahead->prepares)
		TRY(work_ahead(lookahead, builder));
	*ret = at(lookahead, lookahead->taken++);
	return NULL;
}

void lookahead_deinit(struct lookahead *lookahead)
{
	for (size_t i = 0; i < LOOKAHEAD_EVENTS; i++)
		vec_free(&lookahead->queue[i].key.path.steps);
}
