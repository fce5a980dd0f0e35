// An OProfile report, counted as Native Client's script counts it.
#pragma once

#include "base/string_table.h"
#include "compat/tools.h"

struct address_count {
	uint64_t address, count;
};

struct host_count {
	uint32_t application; // the first to have a row of this name
	uint64_t count;
};

struct nacl_counts {
	VEC(struct address_count) sandbox; // sorted, and each address once
	struct string_table host_names, applications;
	VEC(struct host_count) hosts; // by name
	uint64_t total, filtered;
};

struct pm_error *nacl_counts_read(struct nacl_counts *counts, const struct nacl_job *job,
				  const struct notes *notes);
void nacl_counts_deinit(struct nacl_counts *counts);
