// One search for an ELF file, private to the store. Its owner offers places in order of
// preference. Once a file is accepted or memory runs out, further offers do nothing.
#pragma once

#include "object/debuginfod.h"
#include "object/store.h"

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"

struct object_store {
	struct workspace *workspace;
	VEC(struct module_files *) modules; // by module id; NULL until asked for
	VEC(struct elf_file *) named;	    // the --elf files, in order
	VEC(struct elf_file *) found;	    // all others
	struct debuginfod *debuginfod;	    // NULL without --debuginfod
	const char *symfs;		    // "" without --symfs
	const char *cache;		    // perf's build-id cache, or NULL
	struct arena storage;
};

enum verdict {
	VERDICT_ACCEPT,
	VERDICT_FALLBACK, // will do if nothing better turns up
	VERDICT_REFUSE,
};

struct search {
	struct object_store *store;
	const struct module *module;
	struct object *object; // takes the result
	struct build_id id;    // files with another are refused, unless this is empty
	// Decides on a file that has passed the check of its id.
	enum verdict (*judge)(struct search *search, struct elf_file *elf);
	bool done;
	struct pm_error *error;
};

// A string that lasts as long as the store; "" if memory runs out, which ends the search.
const char *search_format(struct search *search, const char *format, ...) PRINTF(2);

// PATH's directory, without the last slash.
const char *search_directory_of(struct search *search, const char *path);

// Makes ERROR, if there is one, the result.
void search_fail(struct search *search, struct pm_error *error);

// For judges: records that a file belongs to another build, in a sentence that names it.
enum verdict search_refuse(struct search *search, const char *reason);

// Offers a file that is open and has an owner. Says whether it was taken.
bool search_offer(struct search *search, struct elf_file *elf);

void search_path(struct search *search, const char *format, ...) PRINTF(2);
void search_image(struct search *search, const char *name, struct bytes image);

// These look under the search's id, if it has one. First, DIRECTORY/.build-id/xx/rest + SUFFIX.
void search_by_id(struct search *search, const char *directory, const char *suffix);
// The same in every --debug-dir and the system's debug directories.
void search_debug_dirs_by_id(struct search *search, const char *suffix);
void search_servers(struct search *search, enum download what);

// Tries PATH's last part in every --debug-dir.
void search_debug_dirs_by_name(struct search *search, const char *path, const char *suffix);

// The searches, one to a file. Each fills in OBJECT.
struct pm_error *find_binary(struct object_store *store, const struct module *module,
			     struct object *object, uint64_t *kernel_slide);
struct pm_error *find_debug_file(struct object_store *store, const struct module *module,
				 struct elf_file *binary, struct object *object);

// The module's path without the " (deleted)" that the kernel may have added.
const char *search_recorded_path(struct search *search);
