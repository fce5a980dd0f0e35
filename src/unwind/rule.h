// A rule says how to get from a frame to its caller. Every kind of unwind data reduces to one.
//
// It is drafted with a slot for each register, then packed and interned: a large program has
// only a few hundred distinct rules, so they stay in the cache.
#pragma once

#include "arch/arch.h"
#include "base/arena.h"
#include "base/hash.h"
#include "base/vec.h"

enum rule_kind {
	RULE_PLAIN,	// the cfa is a register plus an offset, and all recoveries are AT_CFA
	RULE_GENERAL,	// any other that unwind data gives
	RULE_OUTERMOST, // the function has no caller
	RULE_GUESS,	// nothing is known: try the frame pointer, or end with the cause
	RULE_WINDOW,	// Xtensa, once the function has its own register window
	RULE_WINDOW_ENTRY,
};

enum rule_flags {
	RULE_INTERRUPTS = 1,	  // a signal frame: the caller's pc is exact
	RULE_STARTS_THREADS = 2,  // outermost if a return address leads here
	RULE_SWITCHES_STACKS = 4, // if a return address leads here, the caller's stack is elsewhere
	RULE_HAS_RECORD = 8,	  // the frame pointer points to this function's own record
	RULE_AFTER_CALL = 16,	  // the next address follows a call
	RULE_CODE_UNSEEN = 32,	  // whether it does cannot be told
	RULE_FROM_INSTRUCTIONS = 64, // read off the code, not from a table
	RULE_HIDES_RECORD = 128,     // it keeps a frame record that its table does not mention
};

// How to get a register's value in the caller.
enum how {
	HOW_SAME,
	HOW_UNDEFINED,
	HOW_AT_CFA,	   // in memory at cfa + offset
	HOW_CFA,	   // is cfa + offset
	HOW_REGISTER,	   // is source + offset
	HOW_AT_REGISTER,   // in memory at source + offset
	HOW_EXPRESSION,	   // is the value of the expression, whose size is in offset
	HOW_AT_EXPRESSION, // in memory at that value
};

struct recovery {
	const uint8_t *expression;
	int32_t offset;
	uint8_t how, source;
	uint16_t target; // set by interning
};

struct rule {
	struct recovery cfa; // by a register or an expression
	uint64_t recovered;  // a bit for the target of each recovery
	union {
		int32_t record_offset; // with RULE_HAS_RECORD: from the cfa to the frame pointer
		int32_t call_distance; // for a guess after a direct call: from there to the callee
	};
	uint8_t kind, flags;
	uint8_t cause;		// for a guess: an enum stack_end
	uint8_t return_column;	// the register whose recovered value is the caller's pc
	uint8_t record_pointer; // with RULE_HAS_RECORD: the register
	uint8_t trap_pc;	// for a trap handler, the register that has the caller's pc; or 0
	uint16_t count;
	uint32_t unused; // rules are compared as bytes, so they have no padding
	struct recovery recoveries[];
};

struct draft {
	struct recovery cfa;
	struct recovery registers[REGISTER_COUNT];
	int32_t call_distance;
	uint8_t kind, flags, cause, return_column, trap_pc;
};

static inline struct recovery recovery_at_cfa(int32_t offset)
{
	return (struct recovery){.how = HOW_AT_CFA, .offset = offset};
}

static inline struct recovery recovery_by(enum how how, unsigned source, int32_t offset)
{
	return (struct recovery){.how = how, .source = source, .offset = offset};
}

// The state at a function's first instruction.
struct draft draft_at_entry(const struct arch *arch);

struct rule_table {
	VEC(const struct rule *) rules;
	struct index index;
	struct arena storage;
};

// The index in table->rules of the rule equal to DRAFT, or NO_ID when memory runs out.
uint32_t rule_table_intern(struct rule_table *table, const struct arch *arch,
			   const struct draft *draft);
void rule_table_deinit(struct rule_table *table);
