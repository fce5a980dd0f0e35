#include "source/gdb/sampler.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "base/sort.h"
#include "source/code_layout.h"
#include "source/gdb/firmware.h"
#include "source/gdb/pcsr.h"
#include "source/gdb/snapshot.h"
#include "source/gdb/threads.h"

enum {
	MOST_FAILURES_IN_A_ROW = 100,
	FIRST_TASK_ID = 1000,
	// A target that gets no time between halts advances in lockstep with them, which skews
	// shares.
	SHORTEST_RUN_NS = 120000,
	MOST_HALTS_KEPT = 1 << 20,
};

// How long a signal can go unnoticed.
#define LONGEST_SLEEP (100 * MILLISECONDS)

struct server {
	struct session session;
	struct description description;
	struct register_map registers;
	struct thread_list threads;
	struct snapshot snapshot;
	struct pcsr pcsr;
};

// A core that takes its turn, or a thread of a backtrace.
struct turn {
	struct server *server;
	uint64_t thread; // 0 for whichever stopped
	int32_t core;
};

struct sampler {
	struct source source;
	const struct sampling_options *options;
	struct workspace *workspace;
	struct code_layout layout;
	VEC(struct server) servers; // never moves
	VEC(struct turn) turns;
	size_t next_turn;
	uint32_t kind;
	raw_frame_vec frames;

	uint64_t start, end, due, resumed; // times
	unsigned short random[3];
	struct sampling_figures figures;
	u64_vec halts;
	uint64_t own_stops, misses, failures_in_a_row, packets_before;
};

static struct pm_error *identify(struct sampler *sampler, const struct turn *turn, uint64_t id,
				 struct sample *sample)
{
	struct profile *profile = &sampler->workspace->profile;
	struct server *server = turn->server;
	uint32_t index;
	char core_name[24];
	TRY(thread_list_find(&server->threads, &server->session, &server->description, id, &index));
	const char *task = server->threads.task_names.at[index];
	snprintf(core_name, sizeof(core_name), "core%d", turn->core);
	struct thread thread = {0,
				task ? (int32_t)(FIRST_TASK_ID + index * sampler->servers.count +
						 (server - sampler->servers.at))
				     : turn->core,
				profile_string(profile, text_of(task ?: core_name))};
	TRY_ID(thread.name);
	TRY_ID(sample->thread = profile_thread(profile, thread));
	sample->kind = sampler->kind;
	sample->cpu = turn->core;
	return NULL;
}

// Leaves the sample's count 0 if the server gives no pc.
static struct pm_error *read_halted(struct sampler *sampler, const struct turn *turn,
				    struct sample *ret)
{
	struct server *server = turn->server;
	struct register_file file;
	struct walk walk = {0};
	uint64_t thread = turn->thread ?: server->session.stop.thread;
	TRY(thread_select(&server->session, thread));
	TRY(register_map_read(&server->registers, &server->session, &walk.registers, &file));
	if (!(walk.registers.known & register_bit(server->registers.arch->pc)))
		return NULL;
	snapshot_begin(&server->snapshot, &walk.registers);
	walk.memory = sampler->options->method == SAMPLE_PC_ONLY ? NULL : &server->snapshot.memory;
	walk.register_file = file.count ? &file : NULL;
	TRY(code_layout_walk(&sampler->layout, &walk, &sampler->frames, ret));
	TRY(snapshot_end(&server->snapshot));
	return identify(sampler, turn, thread, ret);
}

static struct pm_error *sample_running(struct sampler *sampler, const struct turn *turn,
				       struct sample *ret)
{
	struct walk walk = {0};
	bool has_pc;
	TRY(pcsr_read(&turn->server->pcsr, &turn->server->session, &walk.registers.pc, &has_pc));
	if (!has_pc)
		return NULL;
	TRY(code_layout_walk(&sampler->layout, &walk, &sampler->frames, ret));
	return identify(sampler, turn, 0, ret);
}

static struct pm_error *sample_by_halting(struct sampler *sampler, const struct turn *turn,
					  struct sample *ret)
{
	struct session *session = &turn->server->session;
	uint64_t before = monotonic_ns();
	bool is_ours;
	TRY(session_halt(session, &is_ours));
	if (!is_ours)
		return NULL;
	TRY(read_halted(sampler, turn, ret));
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
	const struct turn *turn = &sampler->turns.at[sampler->next_turn];
	struct session *session = &turn->server->session;
	do
		TRY(session_wait(session, MIN(MIN(sampler->resumed, sampler->end),
					      monotonic_ns() + LONGEST_SLEEP)));
	while (!session->may_be_halted && !is_over(sampler) && monotonic_ns() < sampler->resumed);
	if (!session->may_be_halted && is_over(sampler))
		return NULL;
	uint64_t time = monotonic_ns();
	if (!session->may_be_halted) {
		TRY((turn->server->pcsr.is_usable ? sample_running : sample_by_halting)(sampler,
											turn, ret));
		sampler->next_turn = (sampler->next_turn + 1) % sampler->turns.count;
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

static uint64_t packets_sent(const struct sampler *sampler)
{
	uint64_t packets = 0;
	vec_each(server, &sampler->servers)
		packets += server->session.link.packets;
	return packets;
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
	figures->packets = packets_sent(sampler) - sampler->packets_before;
	figures->servers = sampler->servers.count;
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
	sampler->packets_before = packets_sent(sampler);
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
	while (!ret->sample.count && sampler->next_turn < sampler->turns.count) {
		const struct turn *turn = &sampler->turns.at[sampler->next_turn++];
		TRY(read_halted(sampler, turn, &ret->sample));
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
	if (code_layout_announce(&sampler->layout, 0, ret))
		return NULL;
	*ret = (struct event){EVENT_SAMPLE, .evidence = {STACK_FRAMES}};
	return sampler->options->takes_backtrace ? next_thread(sampler, ret)
						 : next_sample(sampler, ret);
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
	vec_each(server, &sampler->servers) {
		OWNED(pm_error_free)
		struct pm_error *error = pcsr_restore(&server->pcsr, &server->session);
		if (error)
			note_warning(&sampler->workspace->notes,
				     "%s; DEMCR.TRCENA may still be set", error->message);
		session_close(&server->session);
		description_deinit(&server->description);
		thread_list_deinit(&server->threads);
		snapshot_deinit(&server->snapshot);
	}
	vec_free(&sampler->servers);
	vec_free(&sampler->turns);
	vec_free(&sampler->frames);
	vec_free(&sampler->halts);
	code_layout_deinit(&sampler->layout);
	free(sampler);
}

static struct pm_error *attach(struct sampler *sampler, struct server *server,
			       const struct elf_file *program)
{
	const struct sampling_options *options = sampler->options;
	struct session *session = &server->session;
	uint64_t bias = sampler->workspace->options.elves.at[0].offset;
	bool expects_cores = false;
	vec_each(core, &options->cores)
		expects_cores |= *core && options->servers.count == 1;
	server->snapshot = (struct snapshot){session, &server->registers};
	server->pcsr.swap = program->swap;
	TRY(firmware_find_stack_tops(program, bias,
				     sampler->layout.arch->machine == arch_arm.machine,
				     &server->snapshot.ceilings));
	TRY(session_open(session));
	TRY(description_read(&server->description, session));
	TRY(register_map_build(&server->registers, session, &server->description,
			       sampler->layout.arch, program->swap, program->path));
	sampler->layout.arch = server->registers.arch;
	vec_each(ram, &server->description.ram)
		TRY_ALLOC(vec_push(&server->snapshot.ceilings, ram->end));
	TRY(thread_list_read(&server->threads, session, &server->description, expects_cores));
	if (server != sampler->servers.at)
		return NULL;
	TRY(firmware_compare(program, bias, session, &sampler->workspace->notes));
	return options->resets ? session_reset(session) : NULL;
}

static struct pm_error *add_core(struct sampler *sampler, uint64_t core)
{
	struct server *first = sampler->servers.at;
	bool are_threads = sampler->servers.count == 1 && first->threads.are_cores;
	size_t count = are_threads ? first->threads.ids.count : sampler->servers.count;
	if (core >= count)
		return error_new(PM_ERROR_UNSUPPORTED,
				 "%s: there is no core %" PRIu64
				 ", only %zu from 0 on; a server with a port for each core needs "
				 "--gdb for each",
				 first->session.link.name, core, count);
	struct turn turn = {are_threads ? first : first + core,
			    are_threads ? first->threads.ids.at[core] : 0, (int32_t)core};
	TRY_ALLOC(vec_push(&sampler->turns, turn));
	return NULL;
}

// The thread that stopped comes first.
static struct pm_error *add_threads(struct sampler *sampler, struct server *server)
{
	const struct thread_list *threads = &server->threads;
	int32_t core = (int32_t)(server - sampler->servers.at);
	uint64_t stopped = threads->are_cores ? 0 : server->session.stop.thread;
	if (stopped || threads->ids.count <= 1)
		TRY_ALLOC(vec_push(&sampler->turns, (struct turn){server, stopped, core}));
	for (size_t i = 0; threads->ids.count > 1 && i < threads->ids.count; i++) {
		if (threads->ids.at[i] != stopped)
			TRY_ALLOC(vec_push(&sampler->turns,
					   (struct turn){server, threads->ids.at[i],
							 threads->are_cores ? (int32_t)i : core}));
	}
	return NULL;
}

static struct pm_error *plan_turns(struct sampler *sampler)
{
	const struct sampling_options *options = sampler->options;
	if (options->takes_backtrace) {
		vec_each(server, &sampler->servers)
			TRY(add_threads(sampler, server));
		return NULL;
	}
	if (options->servers.count > 1 && options->cores.count == options->servers.count) {
		for (size_t i = 0; i < options->cores.count; i++)
			TRY_ALLOC(vec_push(
				&sampler->turns,
				(struct turn){&sampler->servers.at[i], 0,
					      (int32_t)MIN(options->cores.at[i], INT16_MAX)}));
		return NULL;
	}
	for (size_t i = 0; i < (options->cores.count ?: options->servers.count); i++)
		TRY(add_core(sampler, options->cores.count ? options->cores.at[i] : i));
	return NULL;
}

static struct pm_error *let_run(struct sampler *sampler, struct server *server)
{
	// The register tells of one core only.
	if (sampler->options->method != SAMPLE_PC_ONLY ||
	    !sampler->layout.arch->has_exception_frames || server->threads.are_cores)
		return session_resume(&server->session);
	TRY(pcsr_try(&server->pcsr, &server->session));
	sampler->figures.used_pcsr |= server->pcsr.is_usable;
	if (!server->pcsr.is_usable)
		note_remark(&sampler->workspace->notes,
			    "%s: DWT_PCSR cannot be read while the target runs, so each sample "
			    "halts it",
			    server->session.link.name);
	return NULL;
}

static struct pm_error *describe_origin(struct sampler *sampler, const struct elf_file *program)
{
	const struct sampling_options *options = sampler->options;
	struct profile *profile = &sampler->workspace->profile;
	struct event_kind kind = {"samples", "samples",
				  .has_call_graph = options->method != SAMPLE_PC_ONLY};
	kind.interval_ns =
		options->rate ? (uint64_t)((double)sampler->turns.count * SECONDS / options->rate)
			      : 0;
	TRY_ID(sampler->kind = profile_kind(profile, kind));
	struct timespec wall;
	clock_gettime(CLOCK_REALTIME, &wall);
	profile->origin.format = "gdb";
	profile->origin.arch = sampler->layout.arch->name;
	profile->origin.has_cpus = true;
	profile->origin.has_times = !options->takes_backtrace;
	profile->origin.wall_clock_offset_ns =
		(int64_t)(wall.tv_sec * SECONDS + wall.tv_nsec - monotonic_ns());
	TRY_ALLOC(profile->origin.command =
			  profile_keep(profile, text_base_name(text_of(program->path))));
	return NULL;
}

static struct pm_error *open_images(struct sampler *sampler, const struct elf_file **program)
{
	const struct name_options *names = &sampler->workspace->options;
	if (!names->elves.count)
		return error_new(PM_ERROR_ARGUMENT,
				 "--gdb needs the program that runs on the target: --elf FILE");
	for (size_t i = names->elves.count; i--;)
		TRY(code_layout_add_image(&sampler->layout, names->elves.at[i], program));
	sampler->layout.arch = arch_of_program(*program);
	if (!sampler->layout.arch)
		return error_new(
			PM_ERROR_UNSUPPORTED,
			"%s: stacks of its architecture (ELF machine %u) cannot be unwound",
			(*program)->path, (*program)->machine);
	// This reads the unwind tables now, and not during the first halt.
	const struct rule *rule;
	TRY_ALLOC(vec_sort_by_key(&sampler->layout.mappings));
	return sampler->layout.map.find_rule(&sampler->layout.map,
					     (*program)->entry + names->elves.at[0].offset, &rule);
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
	code_layout_init(&sampler->layout, workspace,
			 options->method == SAMPLE_BY_FRAME_POINTERS ? UNWIND_FRAME_POINTERS
								     : UNWIND_DWARF);
	const struct elf_file *program = NULL;
	vec_each(address, &options->servers)
		TRY(link_check_address(*address));
	TRY(open_images(sampler, &program));
	TRY_ALLOC(vec_reserve(&sampler->servers, options->servers.count));
	vec_each(address, &options->servers) {
		TRY_ALLOC(vec_push(&sampler->servers,
				   (struct server){{{*address, options->connection ?: -1}}}));
		TRY(attach(sampler, &vec_last(&sampler->servers), program));
	}
	TRY(plan_turns(sampler));
	for (size_t i = 0; !options->takes_backtrace && i < sampler->servers.count; i++)
		TRY(let_run(sampler, &sampler->servers.at[i]));
	TRY(describe_origin(sampler, program));
	*ret = TAKE(source);
	return NULL;
}
