// Chooses among a module's kinds of unwind data, and drafts the rule for one address.
#pragma once

#include "unwind/tables.h"
#include "unwind/unwinder.h"

// ADDRESS is in the terms of the ELF file.
struct pm_error *draft_rule(struct tables *tables, const struct arch *arch,
			    enum unwind_method method, uint64_t address, struct draft *ret);
