#include "pipeline/lookahead.h"

struct pm_error *lookahead_next(struct lookahead *lookahead, struct source *source,
				struct stack_builder *builder, struct queued_event **ret)
{
	if (lookahead->taken == lookahead->read) {
		lookahead->taken = lookahead->read = 0;
		lookahead->is_blocked = false;
	}
	while (!lookahead->is_blocked && lookahead->read - lookahead->taken < LOOKAHEAD_EVENTS) {
		struct queued_event *queued = &lookahead->queue[lookahead->read % LOOKAHEAD_EVENTS];
		struct bytes *chain = &queued->event.evidence.chain;
		TRY(source->ops->next(source, &queued->event));
		lookahead->read++;
		queued->key.is_set = false;
		if (queued->event.type == EVENT_SAMPLE)
			TRY(stack_builder_foresee(builder, &queued->event, &queued->key));
		lookahead->is_blocked = !queued->key.is_set || chain->size > sizeof(queued->chain);
		if (!lookahead->is_blocked)
			chain->data = memcpy(queued->chain, chain->data, chain->size);
	}
	*ret = &lookahead->queue[lookahead->taken++ % LOOKAHEAD_EVENTS];
	return NULL;
}
