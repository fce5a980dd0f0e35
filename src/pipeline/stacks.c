#include "pipeline/stacks.h"

#include "base/memory.h"

enum {
	// Chains of past generations are never met again. Past this many, and twice as many as
	// there are stacks, forgetting them all keeps memory in step with what is distinct.
	CHAINS_ALWAYS_KEPT = 1 << 16,
	PREFETCHED_STACK = 8192,
	CACHE_LINE = 64,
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
	vec_free(&builder->path.steps);
	free(builder->chains.slots);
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
	// Each step would otherwise wait for its own line of the copy.
	for (size_t at = 0; at < MIN(user->stack.size, PREFETCHED_STACK); at += CACHE_LINE)
		__builtin_prefetch(user->stack.data + at, 0, 2);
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

// A function that has not saved its return address has no frame record, so a walk by frame pointers
// skips its caller.
static struct pm_error *add_leaf_caller(struct stack_builder *builder,
					const struct stack_evidence *evidence)
{
	const struct arch *arch = builder->sites.arch = evidence->arch;
	raw_frame_vec *frames = &builder->frames;
	size_t leaf = 0;
	while (leaf < frames->count && frames->at[leaf].flags)
		leaf++;
	if (leaf == frames->count)
		return NULL;
	const struct rule *rule;
	TRY(builder->sites.code.find_rule(&builder->sites.code, frames->at[leaf].pc, &rule));
	if (!rule_returns_by_link(rule, arch))
		return NULL;
	TRY_ALLOC(vec_reserve(frames, frames->count + 1));
	struct raw_frame *caller = &frames->at[leaf + 1];
	memmove(caller + 1, caller, (frames->count++ - leaf - 1) * sizeof(*caller));
	*caller = (struct raw_frame){.pc = arch_code_address(arch, evidence->link),
				     .flags = FRAME_RETURN};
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
	if (UNLIKELY(evidence->link))
		TRY(add_leaf_caller(builder, evidence));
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

static struct pm_error *enter(struct sites *sites, const struct event *event)
{
	TRY_ALLOC(sites->space = address_spaces_enter(&sites->spaces, event->pid,
						      event->evidence.context));
	sites->time = event->sample.time;
	return NULL;
}

static struct pm_error *trace_path(struct stack_builder *builder, struct event *event,
				   struct stack_path *path)
{
	const struct profile *profile = &builder->sites.workspace->profile;
	const struct sample *sample = &event->sample;
	TRY(enter(&builder->sites, event));
	if (event->evidence.form == STACK_CHAIN)
		TRY(gather_frames(builder, event));
	TRY_ALLOC(stack_path_begin(path, profile,
				   stack_is_cut(sample->end) ? builder->cut_stack : EMPTY_STACK,
				   sample->frame_count));
	for (size_t i = sample->frame_count; i--;) {
		uint32_t location = sites_locate(&builder->sites, &sample->frames[i]);
		TRY_ID(location);
		stack_path_add(path, location);
	}
	stack_path_fetch_slots(path, profile);
	return NULL;
}

static struct hash128 hash_chain(const struct sites *sites, const struct event *event)
{
	const struct stack_evidence *evidence = &event->evidence;
	uint64_t spaces = id_pair(sites->space->generation, sites->spaces.kernel.generation);
	uint64_t traits =
		id_pair(evidence->repaired,
			evidence->depth_limit << 16 | event->sample.end << 2 | evidence->context);
	return hash_bytes_wide(evidence->chain.data, evidence->chain.size,
			       hash_pair(spaces, traits) +
				       hash_pair(event->sample.ip, evidence->link));
}

static size_t first_slot(const struct chain_table *table, uint64_t hash)
{
	return (hash >> 32) * table->capacity >> 32;
}

// The slot that holds WANTED, or else the free one for it.
static struct known_chain *find_slot(const struct chain_table *table, struct known_chain wanted)
{
	for (size_t at = first_slot(table, wanted.hash);; at++) {
		if (UNLIKELY(at == table->capacity))
			at = 0;
		struct known_chain *slot = &table->slots[at];
		if (slot->stack == EMPTY_STACK ||
		    (slot->hash == wanted.hash && slot->more_hash == wanted.more_hash))
			return slot;
	}
}

// Powers of two and the sizes halfway between, since this is among the largest tables.
static size_t next_capacity(const struct chain_table *table)
{
	size_t capacity = MAX(table->capacity, 1024);
	return capacity + capacity / (capacity % 3 ? 2 : 3);
}

static struct pm_error *make_room(struct chain_table *table, size_t stacks)
{
	bool forgets = table->count > CHAINS_ALWAYS_KEPT && table->count > 2 * stacks;
	struct chain_table next = {.capacity = forgets ? table->capacity : next_capacity(table)};
	TRY_ALLOC(next.slots = table_create(next.capacity, sizeof(*next.slots), 0));
	for (size_t i = 0; !forgets && i < table->capacity; i++) {
		if (table->slots[i].stack != EMPTY_STACK)
			*find_slot(&next, table->slots[i]) = table->slots[i];
	}
	next.count = forgets ? 0 : table->count;
	free(table->slots);
	*table = next;
	return NULL;
}

struct pm_error *stack_builder_foresee(struct stack_builder *builder, const struct event *event,
				       struct chain_key *key)
{
	const struct stack_evidence *evidence = &event->evidence;
	struct sites *sites = &builder->sites;
	if (evidence->form != STACK_CHAIN || !evidence->chain.size || evidence->user ||
	    builder->keeps_frames)
		return NULL;
	TRY(enter(sites, event));
	// In these, one sample can change what the next one's addresses mean.
	if (sites->space->has_jitdump || sites->space->before_exec.root)
		return NULL;
	key->hash = hash_chain(sites, event);
	key->state = CHAIN_HASHED;
	if (builder->chains.slots)
		__builtin_prefetch(
			&builder->chains.slots[first_slot(&builder->chains, key->hash.low)]);
	return NULL;
}

static struct known_chain chain_of(const struct chain_key *key)
{
	return (struct known_chain){key->hash.low, key->hash.high & 0xffffff};
}

struct pm_error *stack_builder_prepare(struct stack_builder *builder, struct event *event,
				       struct chain_key *key)
{
	const struct chain_table *table = &builder->chains;
	const struct known_chain *slot = table->slots ? find_slot(table, chain_of(key)) : NULL;
	if (slot && slot->stack != EMPTY_STACK) {
		event->sample.stack = slot->stack;
		event->sample.end = slot->end;
		key->state = CHAIN_KNOWN;
		return NULL;
	}
	key->state = CHAIN_TRACED;
	return trace_path(builder, event, &key->path);
}

static struct pm_error *remember(struct stack_builder *builder, const struct chain_key *key,
				 const struct sample *sample)
{
	struct chain_table *table = &builder->chains;
	if (UNLIKELY(table->count >= table->capacity / 4 * 3))
		TRY(make_room(table, builder->sites.workspace->profile.stacks.count));
	struct known_chain chain = chain_of(key), *slot = find_slot(table, chain);
	table->count += slot->stack == EMPTY_STACK;
	*slot = (struct known_chain){chain.hash, chain.more_hash, sample->end, sample->stack};
	return NULL;
}

struct pm_error *stack_builder_resolve(struct stack_builder *builder, struct event *event,
				       struct chain_key *key)
{
	struct profile *profile = &builder->sites.workspace->profile;
	if (key && key->state != CHAIN_UNHASHED) {
		if (key->state == CHAIN_HASHED)
			TRY(stack_builder_prepare(builder, event, key));
		if (key->state == CHAIN_KNOWN)
			return NULL;
		TRY_ID(event->sample.stack = stack_path_intern(&key->path, profile));
		return remember(builder, key, &event->sample);
	}
	if (event->evidence.form == STACK_INTERNED)
		return NULL;
	TRY(trace_path(builder, event, &builder->path));
	TRY_ID(event->sample.stack = stack_path_intern(&builder->path, profile));
	return NULL;
}
