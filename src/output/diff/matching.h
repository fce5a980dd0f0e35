// The name by which a function is matched across builds.
#pragma once

#include "base/writer.h"

// NAME without an address, a Rust hash, or the suffixes that compilers give to their copies of it.
struct text matching_name(struct text name, struct writer *scratch);
