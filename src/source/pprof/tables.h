// A pprof profile's tables. They may follow the samples that use them, so they are indexed first.
#pragma once

#include "base/input.h"
#include "format/pprof.h"
#include "model/workspace.h"

// A message's numbers by field. Absent ones are 0.
struct pprof_numbers {
	uint64_t of[PPROF_LAST_FIELD + 1];
};

struct pprof_numbers pprof_numbers_read(struct bytes message);

struct pprof_table {
	VEC(struct bytes) rows;
	struct id_map row_of_id;
};

struct pprof_tables {
	struct workspace *workspace;
	struct bytes whole; // as far as it is sound
	struct pprof_numbers top;
	VEC(struct text) strings;
	VEC(struct bytes) types;
	struct pprof_table mappings, locations, functions;
	struct bytes period_type;
	id_vec location_of_row;
	VEC(struct frame) frames;
	uint64_t dangling; // ids that no table holds
};

// INPUT is mapped. Set WORKSPACE first, and leave the rest zero.
struct pm_error *pprof_tables_index(struct pprof_tables *tables, const struct input *input);
void pprof_tables_deinit(struct pprof_tables *tables);

// Empty if there is no such string.
struct text pprof_string(const struct pprof_tables *tables, uint64_t index);

// The profile's location for the file's location ID.
struct pm_error *pprof_location(struct pprof_tables *tables, uint64_t id, uint32_t *ret);
