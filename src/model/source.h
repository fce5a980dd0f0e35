// What every source of samples implements. source/formats.c lists those that read files.
#pragma once

#include "base/input.h"
#include "model/event.h"
#include "model/fields.h"
#include "model/workspace.h"

// Options that only some sources use. The strings are borrowed and outlive the source.
struct source_options {
	const char *from;	 // a format's name, or NULL to detect it
	double ghz;		 // Redox; 0 if not given
	string_vec user_symbols; // Redox: CONTEXT=FILE
	const char *listing;	 // OProfile
	bool has_sandbox_base;
	uint64_t sandbox_base;
	bool by_frame_pointers; // core dumps: leave unwind tables aside
	bool file_order;	// leave records as they are stored
};

// The first member of each source's own state.
struct source {
	const struct source_ops *ops;
};

struct source_ops {
	// Gives the next event, in time order where the format has one, and at last EVENT_END. Set
	// every field that the type uses. Damage is a warning and origin.is_truncated, not an
	// error.
	struct pm_error *(*next)(struct source *source, struct event *ret);
	void (*close)(struct source *source);

	// Optional, for `info`: adds what the format knows about the recording. AFTER_READING says
	// that every event has been taken.
	void (*describe)(struct source *source, bool after_reading, struct fields *fields);

	// Optional, for `events`, in place of next: writes the next stored record as one object.
	// RET gets its type and, for a sample, what the filters go by: kind, thread, cpu and time.
	struct pm_error *(*describe_next)(struct source *source, struct fields *fields,
					  struct event *ret);

	// Optional: how much has been read, from 0 to 1, where the input's position does not tell.
	double (*progress)(const struct source *source);
};

struct source_format {
	const char *name; // for --from and `info`

	// HEAD is the first 64 kB of the input, or all of it.
	bool (*detect)(struct text head);

	// INPUT and WORKSPACE are borrowed. The source fills in workspace->profile.origin, at the
	// latest before its first sample.
	struct pm_error *(*open)(struct input *input, const struct source_options *options,
				 struct workspace *workspace, struct source **ret);
};

static inline void source_close(struct source *source)
{
	if (source)
		source->ops->close(source);
}
DEFINE_GUARD(source_close, struct source)
