// What a source yields, and the samples that the pipeline makes of it.
#pragma once

#include "base/cursor.h"
#include "model/frame.h"

// Words of a recorded call chain that are no addresses, as perf numbers them. Each says where the
// frames after it ran, and that the first of them is an exact pc.
#define CHAIN_HYPERVISOR ((uint64_t)-32)
#define CHAIN_KERNEL ((uint64_t)-128)
#define CHAIN_USER ((uint64_t)-512)
#define CHAIN_USER_DEFERRED ((uint64_t)-640)
#define CHAIN_FIRST_MARKER ((uint64_t)-4095)

enum code_context {
	CONTEXT_USER,
	CONTEXT_KERNEL,
	CONTEXT_OTHER, // a hypervisor or guest, whose mappings we do not have
};

struct sample {
	uint32_t kind, thread; // rows of the profile
	int32_t cpu;	       // or -1
	uint32_t stack;	       // a cut one grows from profile_cut_stack
	enum stack_end end;
	uint64_t time;	 // nanoseconds; 0 where the origin has no times
	uint64_t count;	 // 1, unless the input is already summed up
	uint64_t period; // of all COUNT together
	uint64_t ip;	 // the sampled run-time address, or 0
	uint64_t
		stack_pointer; // where the copy that was unwound began, or 0; there are frames then
	uint32_t stack_copied; // how many bytes that copy had
	// Run-time frames, innermost first. The pipeline fills them in only for an output that
	// asks.
	const struct raw_frame *frames;
	size_t frame_count;
};

// Times from here up are made up, and are left out of a recording's span.
#define FIRST_FAKE_TIME 0xffffffff00000000

// What `perf record --call-graph dwarf` copies at each sample.
struct user_state {
	const struct arch *arch; // NULL if this CPU cannot be unwound
	uint64_t register_mask;
	const uint8_t *registers;
	bool swap;
	struct bytes stack; // from the stack pointer up
};

// A sample's stack, in whichever form its source has it.
enum stack_form {
	STACK_INTERNED, // sample.stack and sample.end are set
	STACK_FRAMES,	// sample.frames and sample.end are set
	STACK_CHAIN, // the fields below are set; sample.end is END_UNKNOWN unless the source knows
};

struct stack_evidence {
	enum stack_form form;
	enum code_context context; // of sample.ip, and of the chain until its first marker
	struct bytes chain;	   // 64-bit words in our byte order, innermost first; may be empty
	const struct arch *arch;   // to clean the chain's addresses with; may be NULL
	uint32_t depth_limit;	   // a chain of this many frames was cut by the recorder; or 0
	uint32_t repaired;	   // how many outermost frames an earlier run inferred
	bool callers_are_exact;	   // the recorder has moved return addresses back
	uint64_t link; // the user's link register, if the chain may lack a leaf's caller; or 0
	const struct user_state *user; // if the user part is yet to be unwound
};

struct mapping {
	uint64_t start, size;
	// The address of a location is pc - start + offset. So this is a file offset, or start
	// itself where the module's locations hold run-time addresses.
	uint64_t offset;
	uint32_t module; // NO_MODULE takes the range out of use
};

enum event_type {
	EVENT_END,
	EVENT_SAMPLE,
	EVENT_MAPPING,
	EVENT_FORK, // pid is a new process
	EVENT_EXEC,
	EVENT_JITDUMP, // mapping.module is pid's JIT heap, whose names from now on depend on the
		       // time
	EVENT_OTHER, // a record that only `events` shows
};

enum {
	// The pid of the kernel's own mappings.
	KERNEL_PID = -1
};

// Pointers in an event last until the source's next one.
struct event {
	enum event_type type;
	int32_t pid; // whose address space this concerns
	uint64_t time;
	struct sample sample;
	struct stack_evidence evidence;
	struct mapping mapping;
	const char *jitdump_path; // lasts as long as the profile
	int32_t parent_pid;	  // EVENT_FORK: whose mappings it copies; KERNEL_PID for nobody's
};
