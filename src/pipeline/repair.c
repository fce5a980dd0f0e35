#include "pipeline/repair.h"

#include "base/bounds.h"
#include "symbolize/symbolizer.h"

enum {
	// With two equally likely callers, this many witnesses agree by chance under 1% of the
	// time.
	FEWEST_WITNESSES = 8
};

static struct pm_error *identify_code(struct sites *sites, const struct raw_frame *frame,
				      uint64_t *ret)
{
	const struct profile *profile = &sites->workspace->profile;
	uint32_t location = sites_locate(sites, frame);
	TRY_ID(location);
	TRY(symbolize(sites->workspace->symbolizer, location));
	uint32_t function = profile_frames(profile, location)->function;
	*ret = profile->functions.at[function].is_unnamed ? id_pair(1, location) : function;
	return NULL;
}

static struct pm_error *find_activation(struct repairer *repairer, struct sites *sites,
					uint32_t thread, const struct raw_frame *frame,
					uint32_t *ret)
{
	struct activation key = {.cfa = frame->cfa, .thread = thread};
	TRY(identify_code(sites, frame, &key.code));
	struct probe probe =
		index_probe(&repairer->index, hash_pair(key.cfa, hash_pair(key.code, thread)));
	while ((*ret = index_next(&repairer->index, &probe)) != NO_ID) {
		const struct activation *known = &repairer->activations.at[*ret];
		if (known->cfa == key.cfa && known->code == key.code && known->thread == thread)
			return NULL;
	}
	*ret = repairer->activations.count;
	TRY_ALLOC(vec_push(&repairer->activations, key) &&
		  index_add(&repairer->index, &probe, *ret));
	return NULL;
}

static void witness(struct activation *callee, uint32_t caller, struct raw_frame caller_frame)
{
	if (!callee->witnesses) {
		callee->caller = caller;
		callee->caller_frame = caller_frame;
	}
	callee->is_disputed |=
		callee->caller != caller || callee->caller_frame.pc != caller_frame.pc;
	callee->witnesses += callee->witnesses < FEWEST_WITNESSES;
}

struct pm_error *repairer_learn(struct repairer *repairer, struct sites *sites, uint32_t thread,
				const struct raw_frame *frames, size_t count, enum stack_end end)
{
	uint32_t callee = NO_ID;
	for (size_t i = 0; i < count; i++) {
		bool is_root = i == count - 1 && end == END_WHOLE;
		uint32_t activation = NO_ID;
		if (frames[i].cfa || is_root)
			TRY(find_activation(repairer, sites, thread, &frames[i], &activation));
		struct activation *known = repairer->activations.at;
		if (callee != NO_ID && activation != NO_ID)
			witness(&known[callee], activation, frames[i]);
		if (is_root)
			witness(&known[activation], NO_ID, (struct raw_frame){0});
		callee = activation;
	}
	return NULL;
}

struct pm_error *repairer_complete(struct repairer *repairer, struct sites *sites, uint32_t thread,
				   raw_frame_vec *frames, enum stack_end *end)
{
	if (*end != END_COPY_TOO_SMALL || !vec_last(frames).cfa)
		return NULL;
	size_t recorded = frames->count;
	uint32_t at;
	TRY(find_activation(repairer, sites, thread, &vec_last(frames), &at));
	while (frames->count < LIMIT_STACK_DEPTH) {
		const struct activation *activation = &repairer->activations.at[at];
		if (activation->is_disputed || activation->witnesses < FEWEST_WITNESSES)
			break;
		if (activation->caller == NO_ID) {
			*end = END_WHOLE;
			return NULL;
		}
		// A stack only grows one way, which also rules out going in circles.
		uint64_t next_cfa = activation->caller_frame.cfa;
		if (next_cfa && next_cfa < activation->cfa + (activation->caller == at))
			break;
		TRY_ALLOC(vec_push(frames, activation->caller_frame));
		vec_last(frames).flags |= FRAME_REPAIRED;
		at = activation->caller;
	}
	frames->count = recorded;
	return NULL;
}

void repairer_deinit(struct repairer *repairer)
{
	vec_free(&repairer->activations);
	index_deinit(&repairer->index);
}
