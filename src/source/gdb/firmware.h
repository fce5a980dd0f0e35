// What the program's ELF file tells about a live target.
#pragma once

#include "base/notes.h"
#include "object/elf_file.h"
#include "source/gdb/session.h"

// Adds the addresses at which the program's stacks begin, as far as it names them.
struct pm_error *firmware_find_stack_tops(const struct elf_file *elf, uint64_t bias,
					  bool has_vectors, u64_vec *ret);

// Warns if the halted target's code is not ELF's. A large program is compared in places.
struct pm_error *firmware_compare(const struct elf_file *elf, uint64_t bias,
				  struct session *session, const struct notes *notes);
