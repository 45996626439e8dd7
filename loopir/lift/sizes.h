/* Estimates of a region's parameters, for the cost model. */
#ifndef LOOPGP_LOOPIR_LIFT_SIZES_H
#define LOOPGP_LOOPIR_LIFT_SIZES_H

#include "loopir/region.h"

/* The region's parameters with `estimate` and `is_guess` filled in. */
const Parameter *sizes_estimate(Arena *arena, const Region *region);

#endif
