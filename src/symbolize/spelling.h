// The one spelling of a function, from any of the ways in which symbols spell it.
#pragma once

#include "base/writer.h"

enum spelling_flags {
	// The symbol's own name, which keeps the suffixes that tell a function's parts apart.
	SPELL_SYMBOL = 1,
	SPELL_MANGLED = 2, // --no-demangle
	// A name from a JIT or from Go, in which dots, brackets and @ are the author's own.
	SPELL_VERBATIM = 4,
};

void write_spelling(struct writer *out, struct text symbol, unsigned flags);

// SYMBOL without a version such as "@@GLIBC_2.17".
struct text symbol_without_version(struct text symbol);
