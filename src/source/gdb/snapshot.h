// A halted target's stack, fetched as the unwinder asks for it.
//
// Round trips are what cost on a probe, and a read of anything but RAM can upset a device. So the
// first read takes all that earlier walks of the same stack needed, and nothing is read that does
// not lie a little above a stack pointer and below every known end of stack or RAM.
#pragma once

#include "source/gdb/registers.h"

struct fetched_piece {
	uint64_t address;
	size_t size, offset; // in the snapshot's bytes
};

// Set SESSION and REGISTERS, fill in CEILINGS, and leave the rest zero.
struct snapshot {
	struct session *session;
	const struct register_map *registers;
	u64_vec ceilings;
	struct memory memory;
	VEC(struct ram_range) known_stacks; // what earlier walks have covered
	// From each stack pointer to the highest address that was read above it.
	VEC(struct ram_range) walked;
	VEC(struct fetched_piece) pieces;
	byte_vec bytes;
	struct pm_error *error;
};

// Forgets the last halt. Afterwards `memory` serves a walk from REGISTERS.
void snapshot_begin(struct snapshot *snapshot, const struct registers *registers);

// Learns from the walk, and gives the error of the link if it failed meanwhile.
struct pm_error *snapshot_end(struct snapshot *snapshot);

void snapshot_deinit(struct snapshot *snapshot);
