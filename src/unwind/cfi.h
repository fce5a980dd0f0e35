// DWARF call frame information, in .eh_frame or .debug_frame.
//
// Damage is no error here: an entry that cannot be read gives no rule, and a walk that needed it
// ends for lack of unwind data.
#pragma once

#include "base/error.h"
#include "unwind/rule.h"

struct cfi_section {
	struct bytes bytes;
	uint64_t address;
	bool is_eh_frame;
	bool swap;
	uint8_t address_size;
};

// A frame description entry, with what its common entry adds.
struct fde {
	uint64_t start, size;
	struct bytes initial_program, program;
	uint64_t code_factor;
	int64_t data_factor;
	uint64_t return_column;
	uint8_t encoding, address_size;
	bool is_signal_frame;
};

struct cfi_range {
	uint64_t start, size;
	size_t offset;
};

struct cfi {
	struct cfi_section section;
	// The linker's sorted table from .eh_frame_hdr, if there is one; otherwise ours.
	struct bytes table;
	uint64_t table_base;
	VEC(struct cfi_range) ranges;
};

// Tells the entries of live functions from those of functions that the linker discarded.
struct cfi_filter {
	bool (*is_live)(const struct cfi_filter *filter, uint64_t start, uint64_t size);
};

// Takes the table from HEADER, which is .eh_frame_hdr, if it has a usable one. Gives false if not
// even the address of .eh_frame could be read.
bool cfi_read_header(struct cfi *cfi, const struct cfi_section *header, uint64_t *eh_frame);

// Builds the table of a section that has none. FILTER may be NULL.
struct pm_error *cfi_index(struct cfi *cfi, const struct cfi_filter *filter);
void cfi_deinit(struct cfi *cfi);

bool cfi_find(const struct cfi *cfi, uint64_t address, struct fde *ret);

// Whether an entry starts after LOW and at or before HIGH.
bool cfi_starts_between(const struct cfi *cfi, uint64_t low, uint64_t high);

// Reads an address in one of the DW_EH_PE_* encodings from C, which lies within SECTION.
uint64_t cfi_read_pointer(const struct cfi_section *section, struct cursor *c, uint8_t encoding,
			  uint8_t address_size);

// Runs the entry's program up to ADDRESS.
bool cfi_draft(const struct cfi_section *section, const struct fde *fde, const struct arch *arch,
	       uint64_t address, struct draft *ret);
