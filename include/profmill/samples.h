// The samples of any input that profmill reads, with unwound and named frames.
#ifndef PROFMILL_SAMPLES_H
#define PROFMILL_SAMPLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <profmill/error.h>

#ifdef __cplusplus
extern "C" {
#endif

struct pm_samples;

// As the options of the same names on the command line.
#define PM_SAMPLES_NO_INLINE 1
#define PM_SAMPLES_NO_DEMANGLE 2
#define PM_SAMPLES_REPAIR 4
#define PM_SAMPLES_DEBUGINFOD 8

// Any pointer may be NULL. Strings are copied, and lists end with NULL.
struct pm_samples_options {
	size_t size; // sizeof(struct pm_samples_options)
	uint64_t flags;
	pm_note_fn *note;
	void *note_context;
	const char *format; // --from
	const char *event;  // only this event's samples; otherwise those of all events
	const char *const *elf_files;
	const char *const *debug_dirs;
	const char *symbols, *symfs, *listing;
	const char *const *user_symbols;
	const uint64_t *sandbox_base;
	double ghz;
	uint64_t threads; // the most to use; 0 means only the caller's
};

#define PM_FRAME_KERNEL 1
#define PM_FRAME_INLINED 2
#define PM_FRAME_JIT 4
#define PM_FRAME_REPAIRED 8

// Lasts until the handle is closed. Equal frames are one struct, so a pointer can serve as a key.
struct pm_frame {
	const char *name;   // NULL if it has none
	const char *module; // a path, or NULL
	const char *file;   // or NULL
	uint32_t line;	    // or 0
	uint32_t flags;
	uint64_t address; // a file offset in a mapped file, and a run-time address otherwise
};

struct pm_sample {
	const char *event, *unit; // the unit is that of the period
	const char *comm;	  // or NULL
	int32_t pid, tid, cpu;	  // or -1
	uint64_t time_ns;	  // or 0
	uint64_t count;		  // 1, unless the input is already summed up
	uint64_t period;
	const struct pm_frame *const *frames; // innermost first
	size_t frame_count;
	bool is_cut;	 // the stack is known to lack its outer frames
	const char *end; // why the walk ended, such as "whole" or "stack-copy-too-small"
};

// PATH "-" is standard input, and OPTIONS may be NULL.
PM_API struct pm_error *pm_samples_open(const char *path, const struct pm_samples_options *options,
					struct pm_samples **ret);

// Accepts NULL.
PM_API void pm_samples_close(struct pm_samples *samples);

// Gives the next sample, which lasts until the next call, or NULL at the end. After an error,
// only close the handle.
PM_API struct pm_error *pm_samples_next(struct pm_samples *samples, const struct pm_sample **ret);

#ifdef __cplusplus
}
#endif

#endif
