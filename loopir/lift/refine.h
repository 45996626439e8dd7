/* Sharpens a lifted region: sizes for the cost model, temporaries, and updates that commute. */
#ifndef LOOPGP_LOOPIR_LIFT_REFINE_H
#define LOOPGP_LOOPIR_LIFT_REFINE_H

#include "loopir/region.h"

/* A region with the same effect. Never fails. */
const Region *region_refine(Arena *arena, const Region *region);

#endif
