// What every stage of one job works with. The pipeline creates it; sources and outputs borrow it.
#pragma once

#include "base/notes.h"
#include "base/vec.h"
#include "model/profile.h"

// --elf FILE[@OFFSET]
struct elf_option {
	const char *path;
	uint64_t offset; // added to the file's addresses
};

// How to find files and name code. The strings are borrowed and outlive the job.
struct name_options {
	VEC(struct elf_option) elves;
	const char *symbols; // nm or kallsyms text
	const char *symfs;
	string_vec debug_dirs;
	bool debuginfod;
	bool no_inline;
	bool no_demangle;
	// Files and lines come with inlined frames. With no_inline, DWARF stays shut unless this is
	// set, and then the one frame gets the line of the outermost call.
	bool need_lines;
	unsigned jobs; // the most threads to use, at least 1
};

struct workspace {
	struct profile profile;
	struct name_options options;
	struct notes notes;
	struct object_store *objects;  // object/store.h
	struct unwinder *unwinder;     // unwind/unwinder.h
	struct symbolizer *symbolizer; // symbolize/symbolizer.h
};
