// libprofmill. Link with `pkg-config --cflags --libs profmill`.
//
// A handle belongs to one thread at a time, and handles share nothing. The library never prints,
// exits or installs a signal handler. Structs that it hands out are its own and may gain members
// at their end, so do not copy them or index arrays of them.
#ifndef PROFMILL_PROFMILL_H
#define PROFMILL_PROFMILL_H

#include <profmill/error.h>
#include <profmill/perf.h>
#include <profmill/samples.h>

#endif
