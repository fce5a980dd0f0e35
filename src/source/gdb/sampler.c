#include "source/gdb/sampler.h"

#include <inttypes.h>
#include <time.h>

#include "base/sort.h"
#include "source/gdb/board.h"

enum {
	MOST_FAILURES_IN_A_ROW = 100,
	// A target that gets no time between halts advances in lockstep with them, which skews
	// shares.
	SHORTEST_RUN_NS = 120000,
	MOST_HALTS_KEPT = 1 << 20,
};

// How long a signal can go unnoticed.
#define LONGEST_SLEEP (100 * MILLISECONDS)

struct sampler {
	struct source source;
	const struct sampling_options *options;
	struct workspace *workspace;
	struct board board;
	size_t next_turn;
	uint32_t kind;

	uint64_t start, end, due, resumed; // times
	unsigned short random[3];
	struct sampling_figures figures;
	u64_vec halts;
	uint64_t own_stops, misses, failures_in_a_row, packets_before;
};

static struct pm_error *sample_by_halting(struct sampler *sampler, const struct turn *turn,
					  struct sample *ret)
{
	struct session *session = &turn->server->session;
	uint64_t before = monotonic_ns();
	bool is_ours;
	TRY(session_halt(session, &is_ours));
	if (!is_ours)
		return NULL;
	TRY(board_read_halted(&sampler->board, turn, ret));
	TRY(session_resume(session));
	uint64_t halt = monotonic_ns() - before;
	sampler->figures.halted_ns += halt;
	TRY_ALLOC(sampler->halts.count == MOST_HALTS_KEPT || vec_push(&sampler->halts, halt));
	return NULL;
}

static bool is_over(const struct sampler *sampler)
{
	return (sampler->options->stop && *sampler->options->stop) ||
	       monotonic_ns() >= sampler->end;
}

// Gaps vary from half to one and a half periods, so that they cannot beat with a periodic task.
static void schedule(struct sampler *sampler)
{
	double period = sampler->options->rate ? SECONDS / sampler->options->rate : 0;
	uint64_t now = monotonic_ns(),
		 earliest = now + (uint64_t)(SHORTEST_RUN_NS * (0.5 + erand48(sampler->random)));
	// Falling behind for long is not made up for with a burst.
	uint64_t planned = MAX(sampler->due, now - MIN(now, (uint64_t)(2 * period)));
	sampler->due =
		saturating_add(planned, (uint64_t)(period * (0.5 + erand48(sampler->random))));
	sampler->resumed = MAX(sampler->due, earliest);
}

static struct pm_error *take_turn(struct sampler *sampler, struct sample *ret)
{
	const struct turn *turn = &sampler->board.turns.at[sampler->next_turn];
	struct session *session = &turn->server->session;
	do
		TRY(session_wait(session, MIN(MIN(sampler->resumed, sampler->end),
					      monotonic_ns() + LONGEST_SLEEP)));
	while (!session->may_be_halted && !is_over(sampler) && monotonic_ns() < sampler->resumed);
	if (!session->may_be_halted && is_over(sampler))
		return NULL;
	uint64_t time = monotonic_ns();
	if (!session->may_be_halted) {
		TRY(turn->server->pcsr.is_usable ? board_read_running(&sampler->board, turn, ret)
						 : sample_by_halting(sampler, turn, ret));
		sampler->next_turn = (sampler->next_turn + 1) % sampler->board.turns.count;
		sampler->misses += !ret->count && !session->may_be_halted;
		schedule(sampler);
	}
	ret->time = time;
	if (!session->may_be_halted) {
		sampler->failures_in_a_row = 0;
		return NULL;
	}
	sampler->own_stops++;
	TRY(session_resume(session));
	sampler->resumed = MAX(sampler->resumed, monotonic_ns() + SHORTEST_RUN_NS);
	if (++sampler->failures_in_a_row < MOST_FAILURES_IN_A_ROW)
		return NULL;
	return error_new(PM_ERROR_SYSTEM,
			 "%s: the target stops by itself each time it is resumed (signal %u); is "
			 "it at a breakpoint?",
			 session->link.name, session->stop.signal);
}

// ERROR, if there is one, is what ended the run. It is only a warning once there are samples.
static struct pm_error *conclude(struct sampler *sampler, struct pm_error *error)
{
	const struct notes *notes = &sampler->workspace->notes;
	struct sampling_figures *figures = &sampler->figures;
	if (error && !figures->samples)
		return error;
	if (error)
		note_warning(notes, "%s; keeping the %" PRIu64 " samples so far", error->message,
			     figures->samples);
	pm_error_free(error);
	if (sampler->own_stops)
		note_warning(notes,
			     "the target stopped by itself %" PRIu64
			     " times, and was resumed; those stops are not samples",
			     sampler->own_stops);
	if (sampler->misses)
		note_warning(notes,
			     "the server gave no pc %" PRIu64
			     " times; the core may have been asleep or locked",
			     sampler->misses);
	TRY_ALLOC(vec_sort_by_key(&sampler->halts));
	figures->median_halt_ns =
		sampler->halts.count ? sampler->halts.at[sampler->halts.count / 2] : 0;
	figures->packets = board_packets_sent(&sampler->board) - sampler->packets_before;
	figures->used_pcsr = sampler->board.uses_pcsr;
	figures->servers = sampler->board.servers.count;
	if (sampler->options->figures)
		*sampler->options->figures = *figures;
	return NULL;
}

static void begin_run(struct sampler *sampler)
{
	const struct sampling_options *options = sampler->options;
	sampler->start = monotonic_ns();
	sampler->end = options->duration ? sampler->start + (uint64_t)(options->duration * SECONDS)
					 : UINT64_MAX;
	memcpy(sampler->random, &sampler->start, sizeof(sampler->random));
	sampler->packets_before = board_packets_sent(&sampler->board);
	double first_gap = MIN(options->rate ? SECONDS / options->rate : 0,
			       (double)(sampler->end - sampler->start) / 2);
	sampler->due = sampler->resumed =
		sampler->start + SHORTEST_RUN_NS + (uint64_t)(first_gap * erand48(sampler->random));
}

static struct pm_error *next_sample(struct sampler *sampler, struct event *ret)
{
	if (!sampler->start)
		begin_run(sampler);
	struct pm_error *error = NULL;
	while (!error && !ret->sample.count && !is_over(sampler)) {
		error = take_turn(sampler, &ret->sample);
		if (!error)
			sampler->figures.elapsed_ns = monotonic_ns() - sampler->start;
	}
	if (!error && ret->sample.count) {
		sampler->figures.samples++;
		return NULL;
	}
	ret->type = EVENT_END;
	return conclude(sampler, error);
}

static struct pm_error *next_thread(struct sampler *sampler, struct event *ret)
{
	while (!ret->sample.count && sampler->next_turn < sampler->board.turns.count) {
		const struct turn *turn = &sampler->board.turns.at[sampler->next_turn++];
		TRY(board_read_halted(&sampler->board, turn, &ret->sample));
		if (!ret->sample.count)
			note_warning(&sampler->workspace->notes,
				     "%s: the server gives no pc for thread %" PRIx64,
				     turn->server->session.link.name, turn->thread);
	}
	ret->type = ret->sample.count ? EVENT_SAMPLE : EVENT_END;
	return NULL;
}

static struct pm_error *sampler_next(struct source *source, struct event *ret)
{
	struct sampler *sampler = CONTAINER_OF(source, struct sampler, source);
	if (code_layout_announce(&sampler->board.layout, 0, ret))
		return NULL;
	*ret = (struct event){EVENT_SAMPLE, .evidence = {STACK_FRAMES}};
	TRY(sampler->options->takes_backtrace ? next_thread(sampler, ret)
					      : next_sample(sampler, ret));
	ret->sample.kind = sampler->kind;
	return NULL;
}

static double sampler_progress(const struct source *source)
{
	const struct sampler *sampler = CONTAINER_OF(source, struct sampler, source);
	return sampler->options->duration ? MIN(1, (double)sampler->figures.elapsed_ns / SECONDS /
							   sampler->options->duration)
					  : -1;
}

static void sampler_close(struct source *source)
{
	struct sampler *sampler = CONTAINER_OF(source, struct sampler, source);
	board_deinit(&sampler->board);
	vec_free(&sampler->halts);
	free(sampler);
}

static struct pm_error *describe_origin(struct sampler *sampler, const struct elf_file *program)
{
	const struct sampling_options *options = sampler->options;
	struct profile *profile = &sampler->workspace->profile;
	struct event_kind kind = {"samples", "samples",
				  .has_call_graph = options->method != SAMPLE_PC_ONLY};
	kind.interval_ns =
		options->rate
			? (uint64_t)((double)sampler->board.turns.count * SECONDS / options->rate)
			: 0;
	TRY_ID(sampler->kind = profile_kind(profile, kind));
	struct timespec wall;
	clock_gettime(CLOCK_REALTIME, &wall);
	profile->origin.format = "gdb";
	profile->origin.arch = sampler->board.layout.arch->name;
	profile->origin.has_cpus = true;
	profile->origin.has_times = !options->takes_backtrace;
	profile->origin.wall_clock_offset_ns =
		(int64_t)(wall.tv_sec * SECONDS + wall.tv_nsec - monotonic_ns());
	TRY_ALLOC(profile->origin.command =
			  profile_keep(profile, text_base_name(text_of(program->path))));
	return NULL;
}

struct pm_error *sampler_open(const struct sampling_options *options, struct workspace *workspace,
			      struct source **ret)
{
	static const struct source_ops ops = {sampler_next, sampler_close,
					      .progress = sampler_progress};
	struct sampler *sampler = malloc(sizeof(*sampler));
	TRY_ALLOC(sampler);
	*sampler = (struct sampler){{&ops}, options, workspace};
	OWNED(source_close) struct source *source = &sampler->source;
	TRY(board_init(&sampler->board, options, workspace));
	TRY(describe_origin(sampler, sampler->board.program));
	*ret = TAKE(source);
	return NULL;
}
