// All that names one module's code, and which of its possible sources is used.
//
// A module is loaded in three steps. Only the middle one takes long, and only it may run on other
// threads: it neither searches for files nor warns.
#pragma once

#include "symbolize/dwarf/debug_info.h"
#include "symbolize/jitdump.h"
#include "symbolize/kallsyms.h"

// Set the first three fields, and leave the rest zero.
struct module_names {
	struct workspace *workspace;
	struct listing_files *listings;
	uint32_t module;

	bool is_located;
	bool is_verbatim; // see SPELL_VERBATIM
	enum names_outcome outcome;
	struct symbol_table own;      // supplied, or from an ELF file or a perf map
	struct symbol_table *symbols; // own or a listing's; may be NULL
	uint64_t slide;		      // from a listing's addresses to the module's
	struct kallsyms_choice kallsyms;

	bool has_elf_symbols; // so the table has the file's addresses
	struct elf_file *binary, *symbol_file;
	struct pm_error *read_error;
	bool has_stubs;
	struct symbol_table stubs;

	struct debug_files debug_files; // its elf is NULL if no DWARF is wanted, or there is none
	struct debug_info *debug_info;

	struct jitdump jitdump;
	struct id_map jitdump_files; // by a hash of device and inode
};

struct pm_error *module_names_locate(struct module_names *names);
void module_names_read(struct module_names *names);
struct pm_error *module_names_finish(struct module_names *names);

// Gives the symbol that holds LOCATION, or NULL, and how far into it the location's address is.
struct pm_error *module_names_symbol(struct module_names *names, struct location location,
				     const struct symbol **ret, uint64_t *offset);

// The address to look up in debug_info. False if there is none.
bool module_names_debug_address(const struct module_names *names, struct location location,
				uint64_t *ret);

struct pm_error *module_names_attach_jitdump(struct module_names *names, const char *path,
					     const struct tsc_conversion *to_time);

void module_names_deinit(struct module_names *names);
