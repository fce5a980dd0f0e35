// A module is one body of code: a file, a kernel, a process's JIT heap. Processes that map the same
// file share its module, so it is opened, unwound and named once.
#pragma once

#include "base/macros.h"

struct build_id {
	uint8_t size; // 0 if there is none
	uint8_t bytes[32];
};

enum {
	BUILD_ID_TEXT_SIZE = 2 * 32 + 1
};

// Longer ids are cut to fit.
struct build_id build_id_from(const void *bytes, size_t size);

// Lower-case hex. Returns TEXT.
const char *build_id_format(const struct build_id *id, char text[BUILD_ID_TEXT_SIZE]);

// Recordings pad short ids with zeros and cut long ones to 20 bytes; this allows for both.
bool build_id_matches(const struct build_id *recorded, const struct build_id *found);

// The kind says what a location's address means, and where names come from.
enum module_kind {
	MODULE_NONE,	      // no mapping held the address. Run-time addresses.
	MODULE_FILE,	      // a mapped ELF file. File offsets.
	MODULE_VDSO,	      // offsets from its start
	MODULE_KERNEL,	      // Linux itself. Run-time addresses.
	MODULE_KERNEL_MODULE, // a loadable one. Run-time addresses.
	MODULE_JIT,	      // a process's anonymous code. Run-time addresses.
	MODULE_IMAGE,	      // named by elf_path or symbols_path. Link-time addresses plus bias.
	MODULE_SUPPLIED,      // the source supplies its symbols or names; no file is looked for
};

enum {
	// Every profile's first module.
	NO_MODULE = 0
};

struct module {
	enum module_kind kind;
	bool is_kernel;
	bool is_32bit;	  // for the vDSO, which differs between 32-bit and 64-bit tasks
	const char *path; // as recorded, and as `script` shows it
	const char *name; // short, for tables: "libc.so.6", "[vdso]"
	struct build_id build_id;
	uint64_t inode; // as recorded, or 0
	int32_t pid;	// the first process to map it; for MODULE_JIT, the only one

	// The first mapping seen. A loadable kernel module's text begins at start.
	uint64_t start, size, file_offset;

	// MODULE_KERNEL: a symbol and its run-time address (0 if hidden), which give the KASLR
	// slide.
	const char *reference_symbol;
	uint64_t reference_address;

	// Files that the source knows to belong to this module, of any kind; NULL otherwise.
	const char *elf_path;
	const char *symbols_path; // nm or kallsyms text
	uint64_t bias;
};
