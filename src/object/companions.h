// Files that belong with a module's binary and debug file. Each call searches anew. What is found
// lasts as long as the store, and what is not found is NULL.
#pragma once

#include "object/store.h"

// The file into which dwz moved what DEBUG shares with other files. Warns if it is missing.
struct pm_error *object_store_supplement(struct object_store *store, uint32_t module,
					 struct elf_file *debug, struct elf_file **ret);

// Split DWARF has no build ids: the caller checks the id of each unit.
struct pm_error *object_store_dwp(struct object_store *store, uint32_t module,
				  struct elf_file **ret);

// DIRECTORY is where the compiler ran, and may be NULL.
struct pm_error *object_store_dwo(struct object_store *store, uint32_t module,
				  const char *directory, const char *name, struct elf_file **ret);

// Where a file that the module's process wrote at PATH is now.
struct pm_error *object_store_process_file(struct object_store *store, uint32_t module,
					   const char *path, const char **ret);

// The same for its perf map, whose name holds the pid that the process knows itself by.
struct pm_error *object_store_perf_map(struct object_store *store, uint32_t module,
				       const char **ret);

// The copy of kallsyms that perf keeps for the kernel with this ID.
struct pm_error *object_store_cached_kallsyms(struct object_store *store, const struct build_id *id,
					      const char **ret);
