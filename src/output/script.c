// The text of `perf script`, in perf 6.1's default layout. Each location's lines are formatted
// once.
#include "base/escape.h"
#include "output/formats.h"
#include "symbolize/symbolizer.h"

enum {
	// Lines are copied in blocks of this size, which is faster than copying their exact length.
	BLOCK = 64,
	HEADER_NUMBERS = 96,
	FLAT_COMM_WIDTH = 16,
	HELD_SAMPLES = 8,
};

struct piece {
	uint32_t start, length; // in the cache; a length of 0 means not yet formatted
};

struct script {
	struct writer cache;
	VEC(struct piece) of_location[2], of_thread[2]; // without and with a call chain
	VEC(struct piece) of_kind;
	size_t kinds_measured, widest_kind;
	struct sample held[HELD_SAMPLES];
	uint32_t fetched[HELD_SAMPLES]; // how far out each one's stack has been asked for
	size_t taken, written;
};

static void write_name(struct writer *out, const struct profile *profile, uint32_t location,
		       size_t index)
{
	const struct naming *naming = &profile->namings.at[location];
	const struct function *function =
		&profile->functions.at[profile_frames(profile, location)[index].function];
	if (function->is_unnamed) {
		write_string(out, "[unknown]");
		return;
	}
	bool is_symbol = !index && naming->symbol != NO_ID;
	write_printable(out, profile_text(profile, is_symbol ? naming->symbol : function->name));
	unsigned flags = profile->locations.at[location].flags;
	if (flags & FRAME_REPAIRED)
		write_string(out, "_[r]");
	// As in perf, a caller that was unwound shows the address within its call.
	if (naming->symbol != NO_ID)
		write_format(out, "+0x%llx",
			     (unsigned long long)naming->symbol_offset -
				     (flags & FRAME_UNWOUND && flags & FRAME_RETURN));
}

static void write_frame(struct writer *out, const struct profile *profile, uint32_t location,
			size_t index)
{
	write_char(out, ' ');
	write_name(out, profile, location, index);
	write_string(out, " (");
	write_printable(out,
			text_of(index ? "inlined" : profile_module_of(profile, location)->path));
	write_string(out, ")\n");
}

static void write_chain_lines(struct writer *out, const struct profile *profile, uint32_t id)
{
	const struct location *location = &profile->locations.at[id];
	uint64_t address = location->flags & FRAME_UNWOUND
				   ? frame_lookup_address(location->address, location->flags)
				   : location->address;
	for (size_t i = profile->namings.at[id].frame_count; i--;) {
		write_format(out, "\t%16llx", (unsigned long long)address);
		write_frame(out, profile, id, i);
	}
}

static void write_thread(struct writer *out, const struct output *output, uint32_t id,
			 bool has_chain)
{
	const struct profile *profile = &output->workspace->profile;
	const struct thread *thread = &profile->threads.at[id];
	struct text name =
		thread->name == NO_ID ? text_of("[unknown]") : profile_text(profile, thread->name);
	size_t width = printable_width(name);
	if (!has_chain && width < FLAT_COMM_WIDTH)
		write_repeated(out, ' ', FLAT_COMM_WIDTH - width);
	write_printable(out, name);
	if (output->options->show_pid)
		write_format(out, " %5d/%-5d ", thread->pid, thread->tid);
	else
		write_format(out, " %5d ", thread->tid);
}

static void write_kind(struct script *script, const struct profile *profile, uint32_t id)
{
	struct writer *out = &script->cache;
	struct text name = text_of(profile->kinds.at[id].name);
	while (script->kinds_measured < profile->kinds.count) {
		struct text other = text_of(profile->kinds.at[script->kinds_measured++].name);
		script->widest_kind = MAX(script->widest_kind, printable_width(other));
	}
	write_repeated(out, ' ', script->widest_kind - printable_width(name));
	write_printable(out, name);
	write_string(out, ": ");
}

// Makes PIECE what was written to the cache since START.
static struct pm_error *seal(struct script *script, struct piece *piece, size_t start)
{
	TRY_ALLOC(writer_reserve(&script->cache, BLOCK) && !script->cache.failure &&
		  script->cache.size < UINT32_MAX);
	*piece = (struct piece){start, script->cache.size - start};
	return NULL;
}

static inline void copy_piece(struct writer *out, const struct script *script, struct piece piece)
{
	char *to = writer_reserve(out, (size_t)piece.length + BLOCK);
	if (UNLIKELY(!to))
		return;
	const char *from = script->cache.data + piece.start;
	for (size_t done = 0; done < piece.length; done += BLOCK)
		memcpy(to + done, from + done, BLOCK);
	writer_commit(out, to + piece.length);
}

static void write_numbers(const struct output *output, const struct sample *sample)
{
	const struct profile *profile = &output->workspace->profile;
	char *to = writer_reserve(output->out, HEADER_NUMBERS);
	if (!to)
		return;
	if (sample->cpu >= 0) {
		*to++ = '[';
		to = mempcpy(put_decimal(to, sample->cpu, 3, '0'), "] ", 2);
	}
	if (profile->origin.has_times) {
		uint64_t fraction = sample->time % 1000000000;
		to = put_decimal(to, sample->time / 1000000000, 5, ' ');
		*to++ = '.';
		to = output->options->nanoseconds ? put_decimal(to, fraction, 9, '0')
						  : put_decimal(to, fraction / 1000, 6, '0');
		to = mempcpy(to, ": ", 2);
	}
	if (!profile->kinds.at[sample->kind].is_tracepoint || sample->period != 1) {
		to = put_decimal(to, sample->period, 10, ' ');
		*to++ = ' ';
	}
	writer_commit(output->out, to);
}

static struct pm_error *write_header(struct output *output, const struct sample *sample,
				     bool has_chain)
{
	struct script *script = output->state;
	TRY_ALLOC(vec_extend(&script->of_thread[has_chain], (size_t)sample->thread + 1, 0) &&
		  vec_extend(&script->of_kind, (size_t)sample->kind + 1, 0));
	struct piece *thread = &script->of_thread[has_chain].at[sample->thread];
	struct piece *kind = &script->of_kind.at[sample->kind];
	if (UNLIKELY(!thread->length)) {
		size_t start = script->cache.size;
		write_thread(&script->cache, output, sample->thread, has_chain);
		TRY(seal(script, thread, start));
	}
	if (UNLIKELY(!kind->length)) {
		size_t start = script->cache.size;
		write_kind(script, &output->workspace->profile, sample->kind);
		TRY(seal(script, kind, start));
	}
	copy_piece(output->out, script, *thread);
	write_numbers(output, sample);
	copy_piece(output->out, script, *kind);
	return NULL;
}

static struct pm_error *format_location(struct output *output, uint32_t location, bool has_chain)
{
	struct script *script = output->state;
	const struct profile *profile = &output->workspace->profile;
	size_t start = script->cache.size;
	TRY(symbolize(output->workspace->symbolizer, location));
	if (!has_chain)
		write_frame(&script->cache, profile, location, 0);
	else if (!profile_is_marker(profile, location))
		write_chain_lines(&script->cache, profile, location);
	return seal(script, &script->of_location[has_chain].at[location], start);
}

static struct pm_error *write_sample(struct output *output, const struct sample *sample)
{
	struct script *script = output->state;
	const struct profile *profile = &output->workspace->profile;
	bool has_chain = profile->kinds.at[sample->kind].has_call_graph;
	TRY(write_header(output, sample, has_chain));
	TRY_ALLOC(vec_extend(&script->of_location[has_chain], profile->locations.count, 0));
	if (has_chain || sample->stack == EMPTY_STACK)
		write_char(output->out, '\n');
	else
		write_format(output->out, " %16llx", (unsigned long long)sample->ip);
	const struct piece *pieces = script->of_location[has_chain].at;
	for (uint32_t at = sample->stack; at != EMPTY_STACK;) {
		struct stack stack = profile->stacks.at[at];
		if (UNLIKELY(!pieces[stack.location].length))
			TRY(format_location(output, stack.location, has_chain));
		copy_piece(output->out, script, pieces[stack.location]);
		at = has_chain ? stack.caller : EMPTY_STACK;
	}
	if (has_chain)
		write_char(output->out, '\n');
	return NULL;
}

// Each step along a stack misses the cache. So samples wait their turn, and with each new one all
// their stacks are fetched one step further.
static struct pm_error *script_sample(struct output *output, const struct sample *sample)
{
	struct script *script = output->state;
	const struct stack *stacks = output->workspace->profile.stacks.at;
	size_t slot = script->taken++ % HELD_SAMPLES;
	for (size_t i = 0; i < HELD_SAMPLES; i++) {
		uint32_t *stack = &script->fetched[i];
		*stack = i == slot ? sample->stack : *stack ? stacks[*stack].caller : EMPTY_STACK;
		__builtin_prefetch(&stacks[*stack]);
	}
	script->held[slot] = *sample;
	if (script->taken - script->written < HELD_SAMPLES)
		return NULL;
	return write_sample(output, &script->held[script->written++ % HELD_SAMPLES]);
}

static struct pm_error *script_finish(struct output *output, const struct summary *summary)
{
	struct script *script = output->state;
	while (script->written < script->taken)
		TRY(write_sample(output, &script->held[script->written++ % HELD_SAMPLES]));
	return NULL;
}

static void script_deinit(struct output *output)
{
	struct script *script = output->state;
	writer_deinit(&script->cache);
	for (size_t i = 0; i < ARRAY_SIZE(script->of_location); i++) {
		vec_free(&script->of_location[i]);
		vec_free(&script->of_thread[i]);
	}
	vec_free(&script->of_kind);
}

const struct output_format script_output_format = {
	"script",
	".txt",
	OUTPUT_NEEDS_ADDRESSES | OUTPUT_SHOWS_TIMES | OUTPUT_ALL_EVENTS,
	sizeof(struct script),
	.sample = script_sample,
	.finish = script_finish,
	.deinit = script_deinit,
};
