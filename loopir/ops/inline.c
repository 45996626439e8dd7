/* Inline (inlining): replace the calls under the loop by their callees' bodies, whose loops join the nest. */
#include "loopir/ops/relift.h"

static bool may_inline(const State *state) { return relift_may_apply(state, "Inline", inline_calls); }

/* Where all callees together are more than a region can hold, those with loops matter most. */
static bool inline_step(Attempt *attempt, State *state) {
  if (relift(attempt, state, "Inline", inline_calls)) return true;
  return may_inline(state) && relift(&(Attempt){0}, state, "Inline loops", inline_calls_with_loops);
}

const Operator OPERATOR_INLINE = {"Inline",
                                  "replace calls by their callees' bodies",
                                  .changes_body = true,
                                  .lifts_again = true,
                                  .apply = inline_step,
                                  .may_apply = may_inline};
