// Loads modules together, so that threads can share the slow parts: inflating debug sections,
// sorting symbols, and waiting for the kernel to print its own.
#pragma once

#include "symbolize/module_names.h"

// None of the MODULES has been located yet. Warnings come in their order, whatever JOBS is.
struct pm_error *load_modules(struct module_names *const *modules, size_t count, unsigned jobs);
