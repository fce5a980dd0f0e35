// Ends the program with a clear message when it is interrupted, or a mapped file shrinks.
// Unfinished outputs have no name, so there is nothing to clean up.
#pragma once

void signals_install(void);

// Ctrl-C reaches a whole pipeline. After `perf record -o - | profmill flame -` it is meant for
// perf, so let the first one pass, and finish with what was recorded.
void signals_let_producer_finish(void);
