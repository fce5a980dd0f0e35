// A target's servers and cores: attaching to them, reading one sample, and leaving them running.
#pragma once

#include "source/code_layout.h"
#include "source/gdb/pcsr.h"
#include "source/gdb/sampler.h"
#include "source/gdb/snapshot.h"
#include "source/gdb/threads.h"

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

struct board {
	const struct sampling_options *options;
	struct workspace *workspace;
	const struct elf_file *program;
	struct code_layout layout;
	VEC(struct server) servers; // never moves
	VEC(struct turn) turns;
	raw_frame_vec frames;
	bool uses_pcsr;
};

// The target runs afterwards, unless this is for a backtrace. Deinit it even if this fails.
struct pm_error *board_init(struct board *board, const struct sampling_options *options,
			    struct workspace *workspace);
void board_deinit(struct board *board);

// These fill in a sample's frames, thread and CPU. Its count stays 0 if the server gives no pc.
struct pm_error *board_read_halted(struct board *board, const struct turn *turn,
				   struct sample *ret);
struct pm_error *board_read_running(struct board *board, const struct turn *turn,
				    struct sample *ret);

uint64_t board_packets_sent(const struct board *board);
