#include "source/gdb/board.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/sort.h"
#include "source/gdb/firmware.h"

enum {
	FIRST_TASK_ID = 1000
};

static struct pm_error *open_images(struct board *board, const struct elf_file **program)
{
	const struct name_options *names = &board->workspace->options;
	if (!names->elves.count)
		return error_new(PM_ERROR_ARGUMENT,
				 "--gdb needs the program that runs on the target: --elf FILE");
	for (size_t i = names->elves.count; i--;)
		TRY(code_layout_add_image(&board->layout, names->elves.at[i], program));
	board->layout.arch = arch_of_program(*program);
	if (!board->layout.arch)
		return error_new(
			PM_ERROR_UNSUPPORTED,
			"%s: stacks of its architecture (ELF machine %u) cannot be unwound",
			(*program)->path, (*program)->machine);
	// This reads the unwind tables now, and not during the first halt.
	const struct rule *rule;
	TRY_ALLOC(vec_sort_by_key(&board->layout.mappings));
	return board->layout.map.find_rule(&board->layout.map,
					   (*program)->entry + names->elves.at[0].offset, &rule);
}

static struct pm_error *attach(struct board *board, struct server *server,
			       const struct elf_file *program)
{
	const struct sampling_options *options = board->options;
	struct session *session = &server->session;
	uint64_t bias = board->workspace->options.elves.at[0].offset;
	bool expects_cores = false;
	vec_each(core, &options->cores)
		expects_cores |= *core && options->servers.count == 1;
	server->snapshot = (struct snapshot){session, &server->registers};
	server->pcsr.swap = program->swap;
	TRY(firmware_find_stack_tops(program, bias, board->layout.arch->machine == arch_arm.machine,
				     &server->snapshot.ceilings));
	TRY(session_open(session));
	TRY(description_read(&server->description, session));
	TRY(register_map_build(&server->registers, session, &server->description,
			       board->layout.arch, program->swap, program->path));
	board->layout.arch = server->registers.arch;
	vec_each(ram, &server->description.ram)
		TRY_ALLOC(vec_push(&server->snapshot.ceilings, ram->end));
	TRY(thread_list_read(&server->threads, session, &server->description, expects_cores));
	if (server != board->servers.at)
		return NULL;
	TRY(firmware_compare(program, bias, session, &board->workspace->notes));
	return options->resets ? session_reset(session) : NULL;
}

static struct pm_error *add_core(struct board *board, uint64_t core)
{
	struct server *first = board->servers.at;
	bool are_threads = board->servers.count == 1 && first->threads.are_cores;
	size_t count = are_threads ? first->threads.ids.count : board->servers.count;
	if (core >= count)
		return error_new(PM_ERROR_UNSUPPORTED,
				 "%s: there is no core %" PRIu64
				 ", only %zu from 0 on; a server with a port for each core needs "
				 "--gdb for each",
				 first->session.link.name, core, count);
	struct turn turn = {are_threads ? first : first + core,
			    are_threads ? first->threads.ids.at[core] : 0, (int32_t)core};
	TRY_ALLOC(vec_push(&board->turns, turn));
	return NULL;
}

// The thread that stopped comes first.
static struct pm_error *add_threads(struct board *board, struct server *server)
{
	const struct thread_list *threads = &server->threads;
	int32_t core = (int32_t)(server - board->servers.at);
	uint64_t stopped = threads->are_cores ? 0 : server->session.stop.thread;
	if (stopped || threads->ids.count <= 1)
		TRY_ALLOC(vec_push(&board->turns, (struct turn){server, stopped, core}));
	for (size_t i = 0; threads->ids.count > 1 && i < threads->ids.count; i++) {
		if (threads->ids.at[i] != stopped)
			TRY_ALLOC(vec_push(&board->turns,
					   (struct turn){server, threads->ids.at[i],
							 threads->are_cores ? (int32_t)i : core}));
	}
	return NULL;
}

static struct pm_error *plan_turns(struct board *board)
{
	const struct sampling_options *options = board->options;
	if (options->takes_backtrace) {
		vec_each(server, &board->servers)
			TRY(add_threads(board, server));
		return NULL;
	}
	if (options->servers.count > 1 && options->cores.count == options->servers.count) {
		for (size_t i = 0; i < options->cores.count; i++)
			TRY_ALLOC(vec_push(
				&board->turns,
				(struct turn){&board->servers.at[i], 0,
					      (int32_t)MIN(options->cores.at[i], INT16_MAX)}));
		return NULL;
	}
	for (size_t i = 0; i < (options->cores.count ?: options->servers.count); i++)
		TRY(add_core(board, options->cores.count ? options->cores.at[i] : i));
	return NULL;
}

static struct pm_error *let_run(struct board *board, struct server *server)
{
	// The register tells of one core only.
	if (board->options->method != SAMPLE_PC_ONLY || !board->layout.arch->has_exception_frames ||
	    server->threads.are_cores)
		return session_resume(&server->session);
	TRY(pcsr_try(&server->pcsr, &server->session));
	board->uses_pcsr |= server->pcsr.is_usable;
	if (!server->pcsr.is_usable)
		note_remark(&board->workspace->notes,
			    "%s: DWT_PCSR cannot be read while the target runs, so each sample "
			    "halts it",
			    server->session.link.name);
	return NULL;
}

struct pm_error *board_init(struct board *board, const struct sampling_options *options,
			    struct workspace *workspace)
{
	*board = (struct board){options, workspace};
	code_layout_init(&board->layout, workspace,
			 options->method == SAMPLE_BY_FRAME_POINTERS ? UNWIND_FRAME_POINTERS
								     : UNWIND_DWARF);
	vec_each(address, &options->servers)
		TRY(link_check_address(*address));
	TRY(open_images(board, &board->program));
	TRY_ALLOC(vec_reserve(&board->servers, options->servers.count));
	vec_each(address, &options->servers) {
		TRY_ALLOC(vec_push(&board->servers,
				   (struct server){{{*address, options->connection ?: -1}}}));
		TRY(attach(board, &vec_last(&board->servers), board->program));
	}
	TRY(plan_turns(board));
	for (size_t i = 0; !options->takes_backtrace && i < board->servers.count; i++)
		TRY(let_run(board, &board->servers.at[i]));
	return NULL;
}

void board_deinit(struct board *board)
{
	vec_each(server, &board->servers) {
		OWNED(pm_error_free)
		struct pm_error *error = pcsr_restore(&server->pcsr, &server->session);
		if (error)
			note_warning(&board->workspace->notes, "%s; DEMCR.TRCENA may still be set",
				     error->message);
		session_close(&server->session);
		description_deinit(&server->description);
		thread_list_deinit(&server->threads);
		snapshot_deinit(&server->snapshot);
	}
	vec_free(&board->servers);
	vec_free(&board->turns);
	vec_free(&board->frames);
	code_layout_deinit(&board->layout);
}

static struct pm_error *identify(struct board *board, const struct turn *turn, uint64_t id,
				 struct sample *sample)
{
	struct profile *profile = &board->workspace->profile;
	struct server *server = turn->server;
	uint32_t index;
	char core_name[24];
	TRY(thread_list_find(&server->threads, &server->session, &server->description, id, &index));
	const char *task = server->threads.task_names.at[index];
	snprintf(core_name, sizeof(core_name), "core%d", turn->core);
	struct thread thread = {0,
				task ? (int32_t)(FIRST_TASK_ID + index * board->servers.count +
						 (server - board->servers.at))
				     : turn->core,
				profile_string(profile, text_of(task ?: core_name))};
	TRY_ID(thread.name);
	TRY_ID(sample->thread = profile_thread(profile, thread));
	sample->cpu = turn->core;
	return NULL;
}

struct pm_error *board_read_halted(struct board *board, const struct turn *turn, struct sample *ret)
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
	walk.memory = board->options->method == SAMPLE_PC_ONLY ? NULL : &server->snapshot.memory;
	walk.register_file = file.count ? &file : NULL;
	TRY(code_layout_walk(&board->layout, &walk, &board->frames, ret));
	TRY(snapshot_end(&server->snapshot));
	return identify(board, turn, thread, ret);
}

struct pm_error *board_read_running(struct board *board, const struct turn *turn,
				    struct sample *ret)
{
	struct walk walk = {0};
	bool has_pc;
	TRY(pcsr_read(&turn->server->pcsr, &turn->server->session, &walk.registers.pc, &has_pc));
	if (!has_pc)
		return NULL;
	TRY(code_layout_walk(&board->layout, &walk, &board->frames, ret));
	return identify(board, turn, 0, ret);
}

uint64_t board_packets_sent(const struct board *board)
{
	uint64_t packets = 0;
	vec_each(server, &board->servers)
		packets += server->session.link.packets;
	return packets;
}
