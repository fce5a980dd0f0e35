// Option structs that can grow, and the caller's function for notes.
#pragma once

#include "base/error.h"
#include "base/notes.h"

// Copies the caller's struct, older or newer than ours, to OURS. FROM may be NULL. Both begin with
// a size and flags. Options that this version does not know are refused, unless they are zero.
struct pm_error *options_copy(void *ours, size_t size, const void *from, uint64_t known_flags);

struct note_relay {
	pm_note_fn *note;
	void *context;
};

// RELAY must outlive the result.
struct notes note_relay_notes(struct note_relay *relay);
