/* Steps that rewrite the C tree under a loop, and lift the region again. */
#ifndef LOOPGP_LOOPIR_OPS_RELIFT_H
#define LOOPGP_LOOPIR_OPS_RELIFT_H

#include "ast/rewrite/rewrite.h"
#include "loopir/ops/step.h"

/* Whether the cursor is on a loop of a nest that is still as lifted, and `rewrite` changes that loop.
   `name` tells rewrites apart in the cache that both functions share. */
bool relift_may_apply(const State *state, const char *name, LoopRewrite *rewrite);
bool relift(const Attempt *attempt, State *state, const char *name, LoopRewrite *rewrite);

#endif
