/* Reuse (common subexpression and partial redundancy elimination): compute once what the loop's body computes
   twice. */
#include "loopir/ops/relift.h"

static bool may_reuse(const State *state) { return relift_may_apply(state, "Reuse", reuse_values); }

static bool reuse(Attempt *attempt, State *state) { return relift(attempt, state, "Reuse", reuse_values); }

const Operator OPERATOR_REUSE = {"Reuse",
                                 "compute once what the body computes twice",
                                 .changes_body = true,
                                 .lifts_again = true,
                                 .apply = reuse,
                                 .may_apply = may_reuse};
