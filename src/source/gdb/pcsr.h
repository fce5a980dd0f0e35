// Sampling a Cortex-M's pc from DWT_PCSR, without halting it. Few servers read memory while the
// target runs, so this is tried once.
#pragma once

#include "source/gdb/session.h"

struct pcsr {
	bool swap;
	bool is_usable;
	bool has_enabled_trace; // and must disable it again
};

// The target is halted before, and runs afterwards.
struct pm_error *pcsr_try(struct pcsr *pcsr, struct session *session);

// Sets HAS_PC to false if the core cannot be sampled just now.
struct pm_error *pcsr_read(const struct pcsr *pcsr, struct session *session, uint64_t *ret,
			   bool *has_pc);

struct pm_error *pcsr_restore(struct pcsr *pcsr, struct session *session);
