// A target's registers in the unwinder's terms. Servers number them as they please, so this goes by
// their names.
#pragma once

#include "source/gdb/description.h"
#include "unwind/unwinder.h"

struct register_slot {
	uint64_t number; // the server's
	size_t offset;	 // in the reply to `g`, in bytes
	uint32_t size;	 // 0 if the server lacks the register
};

struct register_map {
	const struct arch *arch;
	bool swap;
	struct register_slot of[REGISTER_COUNT];
	struct register_slot file[64]; // Xtensa's
	unsigned file_count;
};

// An error if the target is not of PROGRAM's architecture, which is ARCH. SWAP is the program's.
struct pm_error *register_map_build(struct register_map *map, struct session *session,
				    const struct description *description, const struct arch *arch,
				    bool swap, const char *program);

// Those of the selected thread, as far as the server gives them at once.
struct pm_error *register_map_read(const struct register_map *map, struct session *session,
				   struct registers *ret, struct register_file *file);

struct pm_error *register_map_read_one(const struct register_map *map, struct session *session,
				       unsigned number, uint64_t *ret, bool *is_known);
