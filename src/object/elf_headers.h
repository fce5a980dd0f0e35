// What an ELF image says of itself: its file header, sections, segments and build id.
#pragma once

#include "object/elf_file.h"

// Fills in ELF from its image and path.
struct pm_error *elf_headers_read(struct elf_file *elf);

// A section's bytes as they are in the file, perhaps compressed; or none.
struct bytes elf_stored_bytes(const struct elf_file *elf, const struct elf_section *section);

static inline uint64_t elf_read_word(const struct elf_file *elf, struct cursor *c)
{
	return elf->is_64bit ? cursor_u64(c) : cursor_u32(c);
}
