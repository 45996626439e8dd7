/* The second opinion on a winner: isl's integer arithmetic, on the relations themselves. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_EXACT_H
#define LOOPGP_LOOPIR_ANALYSIS_EXACT_H

#include "loopir/analysis/plan.h"

/* Checks the order and the plan's threads and vectors again with isl, over the integers. */
bool nest_check_exactly(Arena *arena, const Nest *nest, const Plan *plan, Refusal *why);

#endif
