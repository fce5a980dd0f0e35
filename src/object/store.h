// Finds each module's files, lazily and once. A file of another build is never handed out.
//
// Not finding a file is no error: the outcome says what happened, for warnings and `doctor`. Only
// a file that the user named, or a lack of memory, gives an error.
#pragma once

#include "model/workspace.h"
#include "object/elf_file.h"

enum object_outcome {
	OBJECT_FOUND,
	OBJECT_MISSING,
	OBJECT_MISMATCH,     // only another build was found
	OBJECT_NOT_EXPECTED, // this kind of module has no file
};

struct object {
	enum object_outcome outcome;
	struct elf_file *elf;  // NULL unless found
	string_vec looked_in;  // the paths tried
	const char *rejection; // why the likeliest file was refused, or NULL
};

// Opens the --elf files, so a bad one is an error here. WORKSPACE must outlive the store.
struct pm_error *object_store_create(struct workspace *workspace, struct object_store **ret);
void object_store_destroy(struct object_store *store);
DEFINE_GUARD(object_store_destroy, struct object_store)

// The file that holds MODULE's code.
struct pm_error *object_store_binary(struct object_store *store, uint32_t module,
				     const struct object **ret);

// The file that holds its DWARF and full symbol table: a separate one, or else the binary.
struct pm_error *object_store_debug(struct object_store *store, uint32_t module,
				    const struct object **ret);

// Turns the address of a location in MODULE into the address that its ELF file uses. Gives false
// if there is no file, or the address lies outside it. Call object_store_binary first.
// Once object_store_debug was called, a debug file may stand in for a missing binary.
bool object_store_elf_address(const struct object_store *store, uint32_t module, uint64_t address,
			      uint64_t *ret);
