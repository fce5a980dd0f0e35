// What a module's DWARF says about an address: the chain of inlined calls, with files and lines.
//
// Opening reads only the first entry of each unit. A unit is indexed when an address lands in it.
#pragma once

#include "model/workspace.h"
#include "symbolize/dwarf/lines.h"

struct debug_info;
struct code_unit;

struct debug_files {
	uint32_t module;
	struct elf_file *elf;
	struct elf_file *supplement; // may be NULL
};

// AT_ZERO is the symbol that starts at address 0, or NULL. A section that cannot be inflated gives
// PM_ERROR_BAD_DATA.
struct pm_error *debug_info_open(struct workspace *workspace, struct debug_files files,
				 const struct symbol *at_zero, struct debug_info **ret);
void debug_info_close(struct debug_info *info);
DEFINE_GUARD(debug_info_close, struct debug_info)

// For indexing ahead of the look-ups. Gives the unit that ADDRESS needs, or NULL if there is none
// or it was given before. Each must be indexed before the next look-up; threads may share that.
struct pm_error *debug_info_claim(struct debug_info *info, uint64_t address,
				  struct code_unit **ret);
struct pm_error *code_unit_index(struct code_unit *unit);

// What these point to lasts as long as the debug_info.
struct source_frame {
	const char *name;		// may be mangled; may be NULL in the outermost frame
	const struct source_file *file; // may be NULL
	uint32_t line;
};

typedef VEC(struct source_frame) source_frame_vec;

// Replaces the content of RET with the frames at ADDRESS, outermost first. There may be none.
struct pm_error *debug_info_frames(struct debug_info *info, uint64_t address,
				   source_frame_vec *ret);
