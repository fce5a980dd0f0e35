// From a run-time address in a process to its location and its unwind rule. A small cache in front
// makes the usual case one load and two comparisons.
#pragma once

#include "pipeline/spaces.h"
#include "unwind/unwinder.h"

enum {
	SITE_SLOTS = 1 << 14,
	// Beside enum frame_flags, in a slot's key.
	SITE_RULE = 1 << 6,
	SITE_IN_USE = 1 << 7,
};

struct site_slot {
	uint64_t address;
	uint64_t owner; // the space's generation, and flags
	union {
		uint32_t location;
		const struct rule *rule;
	};
};

struct sites {
	struct code_map code; // for the unwinder
	struct workspace *workspace;
	struct address_spaces spaces;
	struct site_slot *slots;

	// Those of the sample at hand.
	const struct address_space *space;
	const struct arch *arch;
	uint64_t time;
};

struct pm_error *sites_init(struct sites *sites, struct workspace *workspace);
void sites_deinit(struct sites *sites);

static inline struct site_slot *sites_slot(const struct sites *sites, uint64_t address,
					   uint64_t owner)
{
	uint64_t hash = (address ^ owner << 32) * 0x9e3779b97f4a7c15;
	return &sites->slots[hash / (UINT64_MAX / SITE_SLOTS + 1)];
}

static inline uint64_t sites_owner(const struct sites *sites, unsigned flags)
{
	const struct address_space *space =
		flags & FRAME_KERNEL ? &sites->spaces.kernel : sites->space;
	return (uint64_t)space->generation << 8 | SITE_IN_USE | flags;
}

uint32_t sites_locate_anew(struct sites *sites, uint64_t pc, unsigned flags);

// NO_ID when memory runs out.
static inline uint32_t sites_locate(struct sites *sites, const struct raw_frame *frame)
{
	uint64_t owner = sites_owner(sites, frame->flags);
	const struct site_slot *slot = sites_slot(sites, frame->pc, owner);
	if (LIKELY(slot->address == frame->pc && slot->owner == owner))
		return slot->location;
	return sites_locate_anew(sites, frame->pc, frame->flags);
}
