/* Loops around calls of functions that get rewrites of their own. */
#ifndef LOOPGP_DRIVER_CALLEES_H
#define LOOPGP_DRIVER_CALLEES_H

#include "driver/outcome.h"

/* The model prices a call as written, and would not see that inlining it bypasses the callee's own rewrite.
   But where a serial loop calls sweeps that wait for memory, no such rewrite beats the time of their traffic,
   and only tiles through the calls do. Returns that time in cycles, or 0 for any other region. */
double least_cycles_of_calls(Arena *arena, const Options *options, const Machine *machine,
                             const RegionDetails *region, int first_loop);

#endif
