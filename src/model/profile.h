// The tables that sources, the symbolizer and outputs share. Rows are only ever added, so an id
// stays good; pointers to rows do not, except to modules and strings, which never move.
//
// A stack is its caller's stack plus one location, so a caller always has the lower id. Everything
// here grows with what is distinct in a recording, not with its length.
#pragma once

#include "base/error.h"
#include "base/string_table.h"
#include "model/frame.h"
#include "model/module.h"

#define UNKNOWN_NAME "[unknown]"
#define MARKER_NAME "[truncated]"

struct location {
	uint64_t address; // see enum module_kind
	uint32_t module;
	// Tells apart code that shared an address: a JIT load, or the name in a text input. Else 0.
	uint32_t variant;
	uint8_t flags; // enum frame_flags
};

// One row for each name in each module.
struct function {
	uint32_t name;	  // a string: its one spelling. "[MODULE]" or "[unknown]" if it has none.
	uint32_t mangled; // a string, or NO_ID
	uint32_t module;
	bool is_unnamed;
};

struct frame {
	uint32_t function;
	uint32_t file; // a string, or NO_ID
	uint32_t line; // or 0
};

// What a location is called.
struct naming {
	// Rows of profile.frames: the real function, then those inlined into it, innermost last.
	// A location not yet named has none; any other has at least one.
	uint32_t first_frame, frame_count;
	// The symbol that holds the address (a string), or NO_ID. It is spelled as the function is,
	// except that a part split off a function keeps its suffix, as in "parse.cold".
	uint32_t symbol;
	uint32_t symbol_size;	// 0 if unknown
	uint64_t symbol_offset; // of the location's own address, not of the one looked up
};

struct stack {
	uint32_t caller, location;
	// Of its locations, not of its caller's id, so it can be found without finding its callers.
	uint64_t hash;
};

// For one location this is a bijection, so deep recursion wears none of the bits away.
static inline uint64_t stack_hash(uint64_t caller_hash, uint32_t location)
{
	uint64_t mixed = (caller_hash ^ hash_pair(location, 0)) * 0x9e3779b97f4a7c15;
	return mixed ^ mixed >> 29;
}

enum {
	// Every profile's first stack. It has no frames, and is the caller of every root.
	EMPTY_STACK = 0
};

// A thread under one name. A thread that is renamed gets a second row.
struct thread {
	int32_t pid, tid; // -1 if unknown
	uint32_t name;	  // a string, or NO_ID
};

// Something that was sampled, such as cycles.
struct event_kind {
	const char *name;
	const char *unit; // of its periods: "nanoseconds", "cycles", "samples", ...
	// Kinds in one family are halves of one event on a hybrid CPU, and are shown together.
	// Otherwise it is the kind's own name.
	const char *family;
	uint64_t interval_ns; // the intended time between samples, or 0
	bool has_call_graph;
	bool has_period; // false if every sample simply counts 1
	bool is_tracepoint;
	bool is_default; // the input wants this one shown, whichever has the most samples
	bool is_chosen;	 // the pipeline's: aggregating outputs show this kind
};

// What is known about the recording as a whole. Strings may be NULL.
struct origin {
	const char *format; // the source's name
	const char *name;   // of the input, or of the first one
	const char *command;
	const char *arch;	    // as `uname -m` spells it
	const char *kernel_release; // as `uname -r` spells it
	bool has_addresses, has_times, has_cpus;
	bool lacks_clock_rate;	      // there would be times, given --ghz
	bool counts_are_weights;      // the input has weights only, and no counts of samples
	int64_t wall_clock_offset_ns; // from a sample's time to time since 1970, or 0 if unknown
	uint64_t duration_ns;	      // for an input that has a duration but no times
	uint32_t stack_copy_size;     // what `--call-graph dwarf,SIZE` asked for, or 0
	uint64_t lost_samples;
	uint64_t throttlings;
	bool is_truncated; // the input is cut short or damaged
};

struct profile {
	struct origin origin;
	struct string_table strings;
	VEC(struct module *) modules;
	VEC(struct location) locations;
	VEC(struct naming) namings; // one for each location
	VEC(struct frame) frames;
	VEC(struct function) functions;
	VEC(struct stack) stacks;
	VEC(struct thread) threads;
	VEC(struct event_kind) kinds;
	uint32_t first_kind; // of the input being read; each input has kinds of its own

	struct arena storage; // for anything that should last as long as the profile
	struct index module_index, location_index, function_index, stack_index, thread_index;
	struct index kind_index; // from first_kind on
};

struct pm_error *profile_init(struct profile *profile);
void profile_deinit(struct profile *profile);

// Each of these returns the id of an equal row if there is one, and adds the row otherwise.

static inline uint32_t profile_string(struct profile *profile, struct text text)
{
	return string_table_intern(&profile->strings, text);
}

// Modules are equal if their kinds and build ids are; without ids, their paths and inodes. Strings
// are copied, and a NULL name is derived from the path.
uint32_t profile_module(struct profile *profile, const struct module *module);
uint32_t profile_location(struct profile *profile, struct location location);
uint32_t profile_function(struct profile *profile, struct function function);
uint32_t profile_thread(struct profile *profile, struct thread thread);

// Kinds of one input are equal if their names are. Strings are copied; a NULL family is the name.
uint32_t profile_kind(struct profile *profile, struct event_kind kind);

// An input starts, or starts again, and its kinds will be those from FIRST on.
void profile_begin_kinds(struct profile *profile, uint32_t first);

// The function that stands for all code without a name in MODULE.
uint32_t profile_unnamed_function(struct profile *profile, uint32_t module);

// The stack that consists of the "[truncated]" marker. Cut stacks grow from it.
uint32_t profile_cut_stack(struct profile *profile);

static inline uint32_t profile_stack(struct profile *profile, uint32_t caller, uint32_t location)
{
	uint64_t hash = stack_hash(profile->stacks.at[caller].hash, location);
	struct probe probe = index_probe(&profile->stack_index, hash);
	for (uint32_t id; (id = index_next(&profile->stack_index, &probe)) != NO_ID;) {
		if (profile->stacks.at[id].caller == caller &&
		    profile->stacks.at[id].location == location)
			return id;
	}
	uint32_t id = profile->stacks.count;
	bool added = vec_push(&profile->stacks, (struct stack){caller, location, hash}) &&
		     index_add(&profile->stack_index, &probe, id);
	return added ? id : NO_ID;
}

// Names LOCATION with NAMING's symbol and its frame_count FRAMES, outermost first.
MUST_CHECK bool profile_name_location(struct profile *profile, uint32_t location,
				      struct naming naming, const struct frame *frames);

// A copy of TEXT that lasts as long as the profile, or NULL when memory runs out.
const char *profile_keep(struct profile *profile, struct text text);

// The text of a string id; it ends in NUL.
static inline struct text profile_text(const struct profile *profile, uint32_t string)
{
	return profile->strings.texts.at[string];
}

static inline struct text profile_function_name(const struct profile *profile, uint32_t function)
{
	return profile_text(profile, profile->functions.at[function].name);
}

static inline const struct module *profile_module_of(const struct profile *profile,
						     uint32_t location)
{
	return profile->modules.at[profile->locations.at[location].module];
}

// The frames of a named location: as many as its naming says.
static inline const struct frame *profile_frames(const struct profile *profile, uint32_t location)
{
	return &profile->frames.at[profile->namings.at[location].first_frame];
}

static inline bool profile_is_marker(const struct profile *profile, uint32_t location)
{
	return profile->locations.at[location].flags & FRAME_MARKER;
}
