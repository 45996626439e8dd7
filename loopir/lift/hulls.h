/* A callee that spells out a small matrix makes hundreds of accesses, whose pairs would swamp the analysis.
   Those that differ only in fixed subscripts become one access to their hull. */
#ifndef LOOPGP_LOOPIR_LIFT_HULLS_H
#define LOOPGP_LOOPIR_LIFT_HULLS_H

#include "loopir/region.h"

/* Returns how many accesses are left. */
int merge_into_hulls(Access *accesses, int count);

#endif
