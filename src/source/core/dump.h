// A core dump, whatever its format: threads with their registers, and pieces of memory.
#pragma once

#include "base/input.h"
#include "source/code_layout.h"
#include "symbolize/range_map.h"

struct dump_thread {
	struct registers registers;
	struct register_file file; // Xtensa's; otherwise its count is 0
	uint32_t id;
};

struct dump_piece {
	uint64_t address;
	struct bytes bytes;
};

struct dump {
	const struct input *input; // mapped
	const struct arch *arch;
	bool swap, is_truncated;
	VEC(struct dump_thread) threads; // the crashed one first
	VEC(struct dump_piece) pieces;
	struct range_map piece_map;
	struct arena storage;

	// What Linux adds.
	struct bytes files, auxiliary;
	struct text command;
	int32_t pid;
};

bool probe_rs_dump_detect(struct bytes head);
struct pm_error *probe_rs_dump_read(struct dump *dump);

bool elf_core_detect(struct bytes head);
struct pm_error *elf_core_read(struct dump *dump);

// The dump's bytes from ADDRESS to the end of the piece that holds it, or none.
static inline struct bytes dump_bytes_at(const struct dump *dump, uint64_t address)
{
	uint32_t id = range_map_find(&dump->piece_map, address);
	return id == NO_ID ? (struct bytes){0}
			   : bytes_from(dump->pieces.at[id].bytes,
					address - dump->pieces.at[id].address);
}

// Where the process's program began, or 0 if this is not a dump of a process.
uint64_t linux_entry_address(const struct dump *dump);

// Adds the files that the process had mapped. PROGRAM, unless NULL, is its program.
struct pm_error *linux_add_mappings(const struct dump *dump, const char *program,
				    struct code_layout *layout);
