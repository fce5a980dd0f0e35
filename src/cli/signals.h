// Ends the program with a clear message when it is interrupted, or a mapped file shrinks.
// Unfinished outputs have no name, so there is nothing to clean up.
#pragma once

#include <signal.h>

void signals_install(void);

// From now on, a request to end only sets the flag that this gives. A target must not be left
// halted.
const volatile sig_atomic_t *signals_defer(void);

// Ctrl-C reaches a whole pipeline. After `perf record -o - | profmill flame -` it is meant for
// perf, so let the first one pass, and finish with what was recorded.
void signals_let_producer_finish(void);
