/* Fold (constant folding): fold and propagate constants in the loop's body. */
#include "loopir/ops/relift.h"

static bool may_fold(const State *state) { return relift_may_apply(state, "Fold", fold_constants); }

static bool fold(Attempt *attempt, State *state) { return relift(attempt, state, "Fold", fold_constants); }

const Operator OPERATOR_FOLD = {"Fold",
                                "fold and propagate constants in the body",
                                .changes_body = true,
                                .lifts_again = true,
                                .apply = fold,
                                .may_apply = may_fold};
