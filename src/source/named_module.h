// Modules for inputs that give only a path.
#pragma once

#include "model/profile.h"

// Tells kernel and JIT code by its PATH. Anything else is like TEMPLATE. An empty or unknown path
// gives NO_MODULE, and a lack of memory NO_ID.
uint32_t module_by_path(struct profile *profile, struct text path, struct module template);
