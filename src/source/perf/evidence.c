#include "source/perf/evidence.h"

#include "arch/arch.h"

enum {
	// kernel.perf_event_max_stack, unless it was raised.
	USUAL_DEPTH_LIMIT = 127,
	MOST_MARKERS = 8,
	WORDS_PER_BRANCH = 3,
};

// A killed recording does not say what it ran on, but each CPU has its own set of registers.
static const char *guess_machine(const struct perf_metadata *meta)
{
	vec_each(event, &meta->events) {
		uint64_t mask = event->attr.user_registers;
		if ((mask & 0xffff0fff) == 0xff0fff)
			return "x86_64";
		if ((mask & 0x1ffffffff) == 0x1ffffffff)
			return "aarch64";
		if (mask == 0xffffffff)
			return "riscv64";
	}
	return "";
}

void evidence_reader_init(struct evidence_reader *reader, const struct perf_metadata *meta)
{
	reader->meta = meta;
	reader->arch = arch_by_name(meta->arch ? meta->arch : guess_machine(meta));
	reader->is_our_export =
		meta->version && text_starts_with(text_of(meta->version), PERF_OUR_VERSION);
}

static bool records_branch_calls(const struct perf_attr *attr)
{
	return attr->sample_type & SAMPLE_BRANCH_STACK &&
	       attr->branch_sample_type & BRANCH_CALL_STACK;
}

bool perf_attr_has_call_graph(const struct perf_attr *attr)
{
	return attr->sample_type & (SAMPLE_CALLCHAIN | SAMPLE_STACK_USER) ||
	       records_branch_calls(attr);
}

// Where the chain's user frames begin, or its length if it has none.
static size_t find_user_part(const struct perf_sample *sample, enum code_context context, bool swap)
{
	bool in_user = context == CONTEXT_USER;
	for (size_t i = 0; i < sample->chain.count; i++) {
		uint64_t word = perf_word(sample->chain, i, swap);
		if (word >= CHAIN_FIRST_MARKER)
			in_user = word == CHAIN_USER;
		else if (in_user)
			return i;
	}
	return sample->chain.count;
}

static struct pm_error *copy_chain(struct evidence_reader *reader, struct perf_words chain,
				   size_t count)
{
	reader->chain.count = 0;
	for (size_t i = 0; i < count; i++)
		TRY_ALLOC(vec_push(&reader->chain, perf_word(chain, i, reader->meta->swap)));
	return NULL;
}

static struct bytes copied_chain(const struct evidence_reader *reader)
{
	return (struct bytes){(const uint8_t *)reader->chain.at,
			      reader->chain.count * sizeof(uint64_t)};
}

// The CPU's record holds the calls themselves, not return addresses, so each gets a marker.
static struct pm_error *read_branch_calls(struct evidence_reader *reader,
					  const struct perf_sample *sample,
					  struct stack_evidence *evidence)
{
	bool swap = reader->meta->swap;
	size_t user_part = find_user_part(sample, evidence->context, swap);
	TRY(copy_chain(reader, sample->chain, user_part));
	if (!user_part && evidence->context != CONTEXT_USER)
		TRY_ALLOC(vec_push(&reader->chain, sample->ip));
	// Failing all else, the latest call's target stands for the running function.
	uint64_t leaf = user_part < sample->chain.count ? perf_word(sample->chain, user_part, swap)
			: evidence->context == CONTEXT_USER ? sample->ip
							    : perf_word(sample->branches, 1, swap);
	TRY_ALLOC(vec_push(&reader->chain, CHAIN_USER) && vec_push(&reader->chain, leaf));
	for (size_t i = 0; i < sample->branches.count; i++) {
		uint64_t call = perf_word(sample->branches, i * WORDS_PER_BRANCH, swap);
		TRY_ALLOC(vec_push(&reader->chain, CHAIN_USER) && vec_push(&reader->chain, call));
	}
	evidence->chain = copied_chain(reader);
	evidence->depth_limit = 0;
	return NULL;
}

static void read_user_state(struct evidence_reader *reader, const struct perf_attr *attr,
			    const struct perf_sample *sample, struct event *event)
{
	bool swap = reader->meta->swap;
	if (find_user_part(sample, event->evidence.context, swap) < sample->chain.count &&
	    !sample->user_stack.size)
		return; // the recorder has unwound it
	if (!(sample->fields & SAMPLE_STACK_USER)) {
		event->sample.end = END_NO_USER_STACK;
		return;
	}
	if (sample->user_registers.abi == ABI_NONE) {
		event->sample.end = END_WHOLE; // a kernel thread
		return;
	}
	const struct arch *arch = reader->arch;
	if (arch && arch->compat && sample->user_registers.abi == ABI_32)
		arch = arch->compat;
	reader->user =
		(struct user_state){arch, attr->user_registers, sample->user_registers.values.data,
				    swap, sample->user_stack};
	event->evidence.user = &reader->user;
}

// With -g on AArch64, perf records this one register.
static uint64_t read_link(const struct evidence_reader *reader, const struct perf_attr *attr,
			  const struct perf_sample *sample)
{
	struct registers registers = {0};
	if (reader->arch == &arch_aarch64 && sample->user_registers.abi == ABI_64)
		registers_from_perf(reader->arch, attr->user_registers,
				    sample->user_registers.values.data, reader->meta->swap,
				    &registers);
	return registers.value[arch_aarch64.link];
}

static uint32_t depth_limit(struct evidence_reader *reader, const struct perf_attr *attr,
			    const struct perf_sample *sample)
{
	if (reader->meta->is_simpleperf || reader->is_our_export)
		return 0;
	reader->has_deep_chains |= sample->chain.count > USUAL_DEPTH_LIMIT + MOST_MARKERS;
	return attr->max_stack ? attr->max_stack : reader->has_deep_chains ? 0 : USUAL_DEPTH_LIMIT;
}

struct pm_error *evidence_read(struct evidence_reader *reader, const struct perf_record *record,
			       struct event *event)
{
	const struct perf_sample *sample = &record->sample;
	const struct perf_attr *attr = &reader->meta->events.at[record->event].attr;
	unsigned mode = record->raw.misc & MISC_MODE_MASK;
	event->sample.end = perf_attr_has_call_graph(attr) ? END_UNKNOWN : END_NO_CALL_GRAPH;
	event->evidence = (struct stack_evidence){
		.form = STACK_CHAIN,
		.context = mode == MISC_KERNEL ? CONTEXT_KERNEL
			   : mode > MISC_USER  ? CONTEXT_OTHER
					       : CONTEXT_USER,
		.chain = {sample->chain.data, sample->chain.count * sizeof(uint64_t)},
		.arch = reader->arch,
		.depth_limit = depth_limit(reader, attr, sample),
		.callers_are_exact = reader->meta->is_simpleperf,
	};
	if (UNLIKELY(reader->meta->swap)) {
		TRY(copy_chain(reader, sample->chain, sample->chain.count));
		event->evidence.chain = copied_chain(reader);
	}
	if (UNLIKELY(reader->is_our_export) && (uint8_t)sample->address < END_COUNT) {
		event->sample.end = (uint8_t)sample->address;
		event->evidence.repaired = sample->address >> 8;
	}
	if (records_branch_calls(attr) && sample->branches.count)
		return read_branch_calls(reader, sample, &event->evidence);
	if (attr->sample_type & SAMPLE_STACK_USER && attr->sample_type & SAMPLE_REGS_USER)
		read_user_state(reader, attr, sample, event);
	else if (UNLIKELY(sample->fields & SAMPLE_REGS_USER) && sample->chain.count)
		event->evidence.link = read_link(reader, attr, sample);
	return NULL;
}

void evidence_reader_deinit(struct evidence_reader *reader)
{
	vec_free(&reader->chain);
}
