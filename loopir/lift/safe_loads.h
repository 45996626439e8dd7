/* Where an invariant that reads scalars through pointers, as `*n` or `*beta != 1` does, may be evaluated. */
#ifndef LOOPGP_LOOPIR_LIFT_SAFE_LOADS_H
#define LOOPGP_LOOPIR_LIFT_SAFE_LOADS_H

#include "loopir/lift/lifter.h"

/* An exact path on which `expression` cannot trap, and that holds wherever `known` does. It is `known`, which
   may be NULL, unless the pointers are also used under fewer conditions, or before the region. */
const Path *weakest_safe_path(Lifter *l, const Node *expression, const Path *known);

#endif
