// Split DWARF: the binary keeps a skeleton of each unit, and the entries are in a .dwo file of
// their own, or in one .dwp package for all.
#pragma once

#include "object/store.h"
#include "symbolize/dwarf/unit.h"

// Set the first two fields, and leave the rest zero.
struct split_dwarf {
	struct object_store *store; // without one, nothing is found
	uint32_t module;
	bool has_sought_package;
	struct bytes package_index;
	struct dwarf_file package;	     // only its sections
	struct id_map package_rows, claimed; // by unit id
	VEC(struct dwarf_file *) files;
};

// Gives the open unit that SKELETON stands for, or NULL. NAME and DIRECTORY are the skeleton's.
struct pm_error *split_dwarf_find(struct split_dwarf *split, const struct dwarf_unit *skeleton,
				  const char *directory, const char *name, struct dwarf_unit **ret);

void split_dwarf_deinit(struct split_dwarf *split);
