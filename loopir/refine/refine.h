/* Sharpens a lifted region: sizes for the cost model, temporaries, and updates that commute. */
#ifndef LOOPGP_LOOPIR_REFINE_REFINE_H
#define LOOPGP_LOOPIR_REFINE_REFINE_H

#include "loopir/region.h"

/* False only if nothing can read the value that `variable` has once `roots`, neighbouring statements of
   `function`, have run. */
bool variable_is_live_after(const Function *function, const Node *const *roots, int root_count,
                            const Var *variable);

/* A region with the same effect. Never fails: it is `region` itself if nothing can be improved. */
const Region *region_refine(Arena *arena, const Region *region);

#endif
