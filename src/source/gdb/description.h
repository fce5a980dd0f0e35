// What a server says about its target in XML: registers, RAM and the names of threads.
#pragma once

#include "base/arena.h"
#include "source/gdb/session.h"

struct described_register {
	uint64_t number; // the server's
	uint32_t size;	 // in bytes
	const char *name;
};

struct ram_range {
	uint64_t start, end;
};

struct described_thread {
	uint64_t id;
	const char *name;
};

struct description {
	const char *family; // "arm", "aarch64", "riscv", "i386", "xtensa", what it calls another;
			    // or NULL
	bool is_m_profile;
	VEC(struct described_register) registers; // by number
	VEC(struct ram_range) ram;
	VEC(struct described_thread) threads;
	struct arena storage;
};

// Reads the registers and the RAM.
struct pm_error *description_read(struct description *description, struct session *session);
struct pm_error *description_read_threads(struct description *description, struct session *session);
void description_deinit(struct description *description);
