#include "pipeline/stacks.h"

enum {
	// Chains of past generations are never met again. Past this many, and twice as many as
	// there are stacks, forgetting them all keeps memory in step with what is distinct.
	CHAINS_ALWAYS_KEPT = 1 << 16
};

struct pm_error *stack_builder_init(struct stack_builder *builder, struct workspace *workspace)
{
	*builder = (struct stack_builder){0};
	TRY_ID(builder->cut_stack = profile_cut_stack(&workspace->profile));
	return sites_init(&builder->sites, workspace);
}

void stack_builder_deinit(struct stack_builder *builder)
{
	sites_deinit(&builder->sites);
	repairer_deinit(&builder->repairer);
	vec_free(&builder->frames);
	vec_free(&builder->last_path);
	vec_free(&builder->chains);
	index_deinit(&builder->chain_index);
}

static unsigned context_flags(enum code_context context)
{
	return context == CONTEXT_KERNEL ? FRAME_KERNEL
	       : context == CONTEXT_USER ? 0
					 : FRAME_ELSEWHERE;
}

static struct pm_error *expand_chain(raw_frame_vec *frames, const struct stack_evidence *evidence)
{
	size_t words = evidence->chain.size / sizeof(uint64_t);
	TRY_ALLOC(vec_reserve(frames, words + 2));
	unsigned flags = context_flags(evidence->context);
	unsigned caller_flag = evidence->callers_are_exact ? 0 : FRAME_RETURN;
	size_t count = 0;
	for (size_t i = 0; i < words; i++) {
		uint64_t word = load_u64(evidence->chain.data + i * sizeof(word), false);
		if (word >= CHAIN_FIRST_MARKER) {
			flags = context_flags(word == CHAIN_KERNEL ? CONTEXT_KERNEL
					      : word == CHAIN_USER ? CONTEXT_USER
								   : CONTEXT_OTHER);
		} else if (flags & FRAME_KERNEL || !evidence->user) {
			if (evidence->arch)
				word = arch_code_address(evidence->arch, word);
			frames->at[count++] = (struct raw_frame){.pc = word, .flags = flags};
			flags |= caller_flag;
		}
	}
	frames->count = count;
	for (size_t i = 0; i < MIN(evidence->repaired, count); i++)
		frames->at[count - 1 - i].flags |= FRAME_REPAIRED;
	return NULL;
}

static struct pm_error *unwind_user_part(struct stack_builder *builder,
					 const struct user_state *user, struct sample *sample)
{
	struct sites *sites = &builder->sites;
	struct walk walk = {.arch = user->arch, .code = &sites->code};
	if (!user->arch || !registers_from_perf(user->arch, user->register_mask, user->registers,
						user->swap, &walk.registers)) {
		sample->end = user->arch ? END_NO_USER_STACK : END_NO_UNWIND_INFO;
		return NULL;
	}
	// The copy is in the CPU's byte order, not the file's, and all that we unwind are
	// little-endian.
	struct memory memory = {.base = walk.registers.value[user->arch->sp],
				.window = user->stack,
				.swap = HOST_IS_BIG_ENDIAN};
	walk.memory = &memory;
	sample->stack_pointer = memory.base;
	sample->stack_copied = user->stack.size;
	sites->arch = user->arch;
	raw_frame_vec *frames = &builder->frames;
	size_t first = frames->count;
	TRY(unwind_stack(&walk, frames, &sample->end));
	if (builder->repair == REPAIR_LEARNING)
		return repairer_learn(&builder->repairer, sites, sample->thread, frames->at + first,
				      frames->count - first, sample->end);
	if (builder->repair == REPAIR_APPLYING)
		return repairer_complete(&builder->repairer, sites, sample->thread, frames,
					 &sample->end);
	return NULL;
}

static struct pm_error *gather_frames(struct stack_builder *builder, struct event *event)
{
	const struct stack_evidence *evidence = &event->evidence;
	struct sample *sample = &event->sample;
	raw_frame_vec *frames = &builder->frames;
	TRY(expand_chain(frames, evidence));
	if (frames->count == evidence->depth_limit && frames->count && sample->end == END_UNKNOWN)
		sample->end = END_DEPTH_LIMIT;
	struct raw_frame sampled = {.pc = sample->ip, .flags = context_flags(evidence->context)};
	if (!frames->count && evidence->context != CONTEXT_USER)
		TRY_ALLOC(vec_push(frames, sampled));
	if (evidence->user)
		TRY(unwind_user_part(builder, evidence->user, sample));
	if (!frames->count)
		TRY_ALLOC(vec_push(frames, sampled));
	sample->frames = frames->at;
	sample->frame_count = frames->count;
	return NULL;
}

static struct pm_error *intern_frames(struct stack_builder *builder, struct sample *sample)
{
	struct profile *profile = &builder->sites.workspace->profile;
	uint32_t stack = stack_is_cut(sample->end) ? builder->cut_stack : EMPTY_STACK;
	size_t shared = stack == builder->last_root ? builder->last_path.count : 0;
	builder->last_root = stack;
	TRY_ALLOC(vec_reserve(&builder->last_path, sample->frame_count));
	builder->last_path.count = 0;
	for (size_t depth = 0; depth < sample->frame_count; depth++) {
		uint32_t location = sites_locate(&builder->sites,
						 &sample->frames[sample->frame_count - 1 - depth]);
		TRY_ID(location);
		struct stack *step = &builder->last_path.at[depth];
		if (depth >= shared || step->location != location) {
			shared = 0;
			*step = (struct stack){profile_stack(profile, stack, location), location};
			TRY_ID(step->caller);
		}
		stack = step->caller;
	}
	builder->last_path.count = sample->frame_count;
	sample->stack = stack;
	return NULL;
}

// Covers all that decides the stack of a sample that needs no unwinding.
static struct hash128 hash_chain(const struct sites *sites, const struct event *event)
{
	const struct stack_evidence *evidence = &event->evidence;
	uint64_t spaces = id_pair(sites->space->generation, sites->spaces.kernel.generation);
	uint64_t traits =
		id_pair(evidence->repaired,
			evidence->depth_limit << 16 | event->sample.end << 2 | evidence->context);
	return hash_bytes_wide(evidence->chain.data, evidence->chain.size,
			       hash_pair(spaces, traits) + event->sample.ip);
}

static struct pm_error *resolve_by_hash(struct stack_builder *builder, struct event *event)
{
	struct sample *sample = &event->sample;
	struct hash128 hash = hash_chain(&builder->sites, event);
	struct probe probe = index_probe(&builder->chain_index, hash.low);
	for (uint32_t id; (id = index_next(&builder->chain_index, &probe)) != NO_ID;) {
		const struct known_chain *known = &builder->chains.at[id];
		if (known->hash.low == hash.low && known->hash.high == hash.high) {
			sample->stack = known->stack;
			sample->end = known->end;
			return NULL;
		}
	}
	TRY(gather_frames(builder, event));
	TRY(intern_frames(builder, sample));
	size_t count = builder->chains.count;
	if (count > CHAINS_ALWAYS_KEPT &&
	    count > 2 * builder->sites.workspace->profile.stacks.count) {
		builder->chains.count = 0;
		index_deinit(&builder->chain_index);
		return NULL;
	}
	TRY_ALLOC(vec_push(&builder->chains,
			   (struct known_chain){hash, sample->stack, sample->end}) &&
		  index_add(&builder->chain_index, &probe, count));
	return NULL;
}

struct pm_error *stack_builder_resolve(struct stack_builder *builder, struct event *event)
{
	const struct stack_evidence *evidence = &event->evidence;
	if (evidence->form == STACK_INTERNED)
		return NULL;
	struct sites *sites = &builder->sites;
	TRY_ALLOC(sites->space =
			  address_spaces_enter(&sites->spaces, event->pid, evidence->context));
	sites->time = event->sample.time;
	if (evidence->form == STACK_CHAIN) {
		if (evidence->chain.size && !evidence->user && !builder->keeps_frames &&
		    !sites->space->has_jitdump)
			return resolve_by_hash(builder, event);
		TRY(gather_frames(builder, event));
	}
	return intern_frames(builder, &event->sample);
}
