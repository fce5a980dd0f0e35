// One ELF file, mapped and checked. Everything it hands out lasts until it is closed.
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "base/vec.h"
#include "model/module.h"

struct elf_segment {
	uint32_t type, flags; // PT_*, PF_*
	uint64_t offset, file_size, address, memory_size, physical_address;
};

struct elf_section {
	const char *name;
	uint32_t type, link, info; // SHT_*
	uint64_t flags;		   // SHF_*
	uint64_t address, offset, size;
	uint64_t alignment, entry_size;
};

struct elf_file {
	char *path;
	uint64_t inode;
	int64_t modified; // seconds since 1970; both are 0 for an image in memory
	struct bytes image;
	uint16_t type, machine; // ET_*, EM_*
	uint32_t flags;
	bool is_64bit;
	bool swap; // its byte order is not ours
	uint64_t entry;
	struct build_id build_id;
	VEC(struct elf_segment) segments; // every program header, in file order
	VEC(struct elf_section) sections; // by section index
	struct elf_file_state *state;
};

// A file that is compressed as a whole, as kernel modules often are, is inflated.
struct pm_error *elf_file_open(const char *path, struct elf_file **ret);

// IMAGE must outlive the file. NAME is for messages.
struct pm_error *elf_file_open_memory(const char *name, struct bytes image, struct elf_file **ret);

// A file within one of OUTER's sections. It is closed with OUTER, which can hold only one.
struct pm_error *elf_file_open_embedded(struct elf_file *outer, struct bytes image,
					struct elf_file **ret);

void elf_file_close(struct elf_file *elf);
DEFINE_GUARD(elf_file_close, struct elf_file)

// NULL if there is none, or it has no bytes in this file. Finds .zdebug_* for .debug_* too.
const struct elf_section *elf_file_find_section(const struct elf_file *elf, const char *name);

const struct elf_section *elf_file_find_section_of_type(const struct elf_file *elf, uint32_t type);

bool elf_section_is_compressed(const struct elf_section *section);

// A section's bytes, inflated (once) if it is compressed. SECTION may be NULL, which gives none.
// Threads may do this at the same time. Damaged data gives PM_ERROR_BAD_DATA.
struct pm_error *elf_file_section_bytes(struct elf_file *elf, const struct elf_section *section,
					struct bytes *ret);

// The file's bytes from a link-time ADDRESS to the end of the segment that holds it, or none.
struct bytes elf_file_bytes_at(const struct elf_file *elf, uint64_t address);

// From a file offset to a link-time address. False if no loaded segment holds it.
bool elf_file_offset_to_address(const struct elf_file *elf, uint64_t offset, uint64_t *ret);

// Whether ADDRESS lies in an executable section, or, lacking sections, segment.
bool elf_file_is_code(const struct elf_file *elf, uint64_t address);

// For work on a file that was merely found, whose faults must not end the job: gives ERROR back if
// it is a lack of memory, and frees it otherwise.
static inline struct pm_error *error_if_fatal(struct pm_error *error)
{
	if (error && error->code == PM_ERROR_NO_MEMORY)
		return error;
	pm_error_free(error);
	return NULL;
}

// The GNU build id among ELF notes, or an empty one.
struct build_id build_id_in_notes(struct bytes notes, bool swap);

// Cuts off a string table's unterminated end, which every look-up would otherwise scan.
struct bytes bytes_up_to_last_nul(struct bytes strings);
