// The binary log in which a JIT says when it put which code where. All zeros is an empty one.
#pragma once

#include "base/cursor.h"
#include "base/notes.h"
#include "symbolize/range_history.h"
#include "symbolize/symbol_table.h"
#include "symbolize/symbolizer.h"

struct jitdump {
	struct symbol_table loads;    // in file order, and never finished
	VEC(struct keyed_id) by_time; // indexes of loads
	struct range_history history; // in the order of by_time
};

// Adds the loads in FILE. Damage ends the reading with a warning; NAME is for that.
struct pm_error *jitdump_read(struct jitdump *dump, const char *name, struct bytes file,
			      const struct tsc_conversion *to_time, const struct notes *notes);

// The index of the load that held ADDRESS at TIME, or NO_ID.
uint32_t jitdump_find(const struct jitdump *dump, uint64_t address, uint64_t time);

void jitdump_deinit(struct jitdump *dump);
