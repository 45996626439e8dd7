/* A nest that only rearranges the source's loops, written with their own headers and types. It has no new
   arithmetic that could overflow and no conversions, so it needs fewer tests than the general loops do. */
#ifndef LOOPGP_EMIT_LOOPS_REARRANGE_H
#define LOOPGP_EMIT_LOOPS_REARRANGE_H

#include "loopir/analysis/nests.h"

/* The loops as a block, for one thread, or NULL if the nest is not of that kind. They use the counters and
   temporaries that were declared before the region. */
const Node *rearranged_loops(Arena *arena, const Nest *nest);

/* rearrange_pins.c: the region without the pins that those loops can do without. */
const Region *rearranged_region(Arena *arena, const Region *region);

bool mentions_macro(const Node *node);

#endif
