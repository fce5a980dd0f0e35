// The hottest functions, instruction by instruction. A function here is machine code, so it
// includes what was inlined into it.
#pragma once

#include "base/writer.h"
#include "output/annotate/line_counts.h"
#include "output/annotate/source_texts.h"

struct annotate_options {
	string_vec names;	       // of the functions to show; the hottest if empty
	uint64_t most;		       // of those; 0 for all
	const char *objdump, *listing; // may be NULL
	string_vec source_maps;
	bool shows_all; // folds nothing
	bool colour;
};

struct instruction_row {
	uint64_t address; // as in the ELF file
	const char *text; // NULL if it was not disassembled
	uint32_t location;
	uint64_t weight, samples;
};

// Addresses are the ELF file's.
struct code_range {
	uint64_t start, end;
	uint64_t shift; // from an address to that of a location
	bool is_sized;
};

struct annotated_function {
	uint32_t function;
	uint64_t weight, samples;
	VEC(struct code_range) ranges;
	VEC(struct instruction_row) rows; // by address
	line_count_vec lines;		  // the heaviest first
	bool has_code;
};

struct annotation {
	const struct summary *summary;
	const struct annotate_options *options;
	VEC(struct annotated_function) functions; // the heaviest first
	size_t left_out;
	struct source_texts sources;
	struct arena storage;
};

// Set SUMMARY and OPTIONS, and leave the rest zero. The job must have had names.need_lines set.
struct pm_error *annotation_build(struct annotation *annotation);
void annotation_deinit(struct annotation *annotation);

// Adds rows, without weights, for the instructions in every function's ranges.
struct pm_error *annotation_disassemble(struct annotation *annotation);

// The innermost frame of ROW: its function, file and line.
const struct frame *annotation_frame(const struct annotation *annotation,
				     const struct instruction_row *row);

struct pm_error *annotation_write_text(struct annotation *annotation, struct writer *out);
struct pm_error *annotation_write_json(struct annotation *annotation, struct writer *out);
struct pm_error *annotation_write_page(struct annotation *annotation, struct writer *out);
