/* What a region's statements, with all that they call, ask of the build and of a thread. */
#ifndef LOOPGP_LOOPIR_LIFT_DEMANDS_H
#define LOOPGP_LOOPIR_LIFT_DEMANDS_H

#include "loopir/lift/region_edit.h"

/* Adds the conditions under which each call reaches the function that was analysed. `replaced` is the region
   whose rewritten copy this one is, or NULL. */
void demand_known_callees(Arena *arena, Region *region, const Region *replaced);
/* Fills each statement's `stack_bytes`. */
void demand_stack(RegionEdit *edit);
/* Keeps every statement on the caller's thread if the rest of the file needs that. */
void demand_own_thread(RegionEdit *edit);

#endif
