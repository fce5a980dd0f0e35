// Gives locations their names, by filling profile.namings. Each distinct location costs one
// look-up, and a module's tables are read only when an address lands in it.
#pragma once

#include "model/workspace.h"

// WORKSPACE must outlive the symbolizer, and have its objects.
struct pm_error *symbolizer_create(struct workspace *workspace, struct symbolizer **ret);
void symbolizer_destroy(struct symbolizer *symbolizer);

// Names LOCATION unless it is named. Code without a symbol gets its module's unnamed function.
struct pm_error *symbolize(struct symbolizer *symbolizer, uint32_t location);

// Names all locations, using threads where they pay. The tables come out the same for any number.
struct pm_error *symbolize_all(struct symbolizer *symbolizer);

// Says that a location in the kernel MODULE will need a name. The kernel takes as long to print its
// symbols as a large recording takes to read, so another thread starts on them now.
struct pm_error *symbolizer_expect_kernel(struct symbolizer *symbolizer, uint32_t module);

// For a source that carries symbols. START is in the terms of the module's locations; NAME may be
// mangled, and is copied. These symbols are used in place of any file's. Add them before the first
// look-up in the module.
struct pm_error *symbolizer_add_symbol(struct symbolizer *symbolizer, uint32_t module,
				       uint64_t start, uint64_t size, struct text name);

// The function that SYMBOL, mangled or not, belongs to in MODULE, with the project's one spelling:
// C++ without arguments, Rust without hash, no version. NO_ID when memory runs out.
uint32_t symbolizer_function(struct symbolizer *symbolizer, uint32_t module, struct text symbol);

// Says that the JIT heap MODULE is described by the jitdump file at PATH. TO_TIME converts the
// dump's time stamps to the samples' clock where they are TSC values, and may be NULL.
struct tsc_conversion {
	uint64_t shift, multiplier, zero;
};
struct pm_error *symbolizer_attach_jitdump(struct symbolizer *symbolizer, uint32_t module,
					   const char *path, const struct tsc_conversion *to_time);

// The variant for a location in MODULE: which of its jitdump's loads held ADDRESS at TIME, or 0.
uint32_t symbolizer_jit_variant(const struct symbolizer *symbolizer, uint32_t module,
				uint64_t address, uint64_t time);

// Why a module's code may lack names, for warnings and `doctor`. Known once it was looked into.
enum names_outcome {
	NAMES_READ,	    // there are symbols; an unnamed address lies between them
	NAMES_STRIPPED,	    // the file has no full symbol table, and no debug file was found
	NAMES_MISSING_FILE, // no binary, kallsyms or JIT map was found
	NAMES_MISMATCH,	    // only those of another build were found
	NAMES_HIDDEN,	    // kallsyms shows no addresses to this user
};

enum names_outcome symbolizer_outcome(const struct symbolizer *symbolizer, uint32_t module);
