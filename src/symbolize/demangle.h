// C++ and Rust names, without argument lists, return types or hashes.
#pragma once

#include "base/writer.h"

// Appends NAME demangled. Gives false, and appends nothing, if it is not a mangled name that can
// be read within the limits.
bool write_demangled(struct writer *out, struct text name);

// The same as c++filt spells it, with the arguments.
bool write_demangled_in_full(struct writer *out, struct text name);

// What write_demangled would have made of a name that another tool has demangled in full. Names
// from other languages stay as they are.
struct text shorten_demangled(struct text name);
