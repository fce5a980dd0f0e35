// Turns the frame lines of `perf script` into stacks. Each distinct line is parsed once.
#pragma once

#include "base/writer.h"
#include "model/stack_path.h"
#include "model/workspace.h"

struct frame_line {
	uint64_t address, offset;
	uint32_t name;	 // a string, or NO_ID
	uint32_t module; // NO_MODULE if it is inlined
	uint32_t file, line;
	uint32_t location; // where it stands alone; NO_ID until it is needed
	bool has_offset, has_module, is_inlined, is_repaired;
};

// Set WORKSPACE, and leave the rest zero.
struct frame_lines {
	struct workspace *workspace;
	struct string_table texts;
	id_vec row_of_text; // NO_ID for a line that is no frame
	VEC(struct frame_line) rows;
	struct id_map location_of_group;
	VEC(struct frame) frames;
	struct writer scratch;
	struct stack_path path;
};

// Gives the row for LINE, or NO_ID if it is not a frame.
struct pm_error *frame_lines_find(struct frame_lines *lines, struct text line, uint32_t *ret);

// Takes in the line that -F +srcline prints below ROW, and says whether LINE is one.
struct pm_error *frame_lines_add_source(struct frame_lines *lines, uint32_t row, struct text line,
					bool *ret);

// ROWS are innermost first.
struct pm_error *frame_lines_stack(struct frame_lines *lines, const id_vec *rows, bool is_cut,
				   uint32_t *ret);

void frame_lines_deinit(struct frame_lines *lines);
