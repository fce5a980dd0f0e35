// One module's unwind data. Each part is loaded when first asked for, since most walks need only
// .eh_frame, and the rest may mean opening and inflating a separate debug file.
#pragma once

#include "object/store.h"
#include "unwind/cfi.h"
#include "unwind/exidx.h"
#include "unwind/functions.h"

struct tables {
	struct workspace *workspace;
	uint32_t module;
	struct elf_file *elf;
	struct cfi eh_frame;
	struct exidx exidx;
	bool is_go;

	bool has_debug_frame, has_functions; // whether they have been loaded
	struct cfi debug_frame;
	function_table functions;
};

// The first three members must be set.
struct pm_error *tables_load(struct tables *tables);
struct pm_error *tables_load_debug_frame(struct tables *tables);
struct pm_error *tables_load_functions(struct tables *tables);
void tables_deinit(struct tables *tables);
