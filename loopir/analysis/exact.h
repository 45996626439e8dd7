/* The second opinion on a winner: isl's integer arithmetic, on the relations themselves. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_EXACT_H
#define LOOPGP_LOOPIR_ANALYSIS_EXACT_H

#include "loopir/analysis/plan.h"

/* Checks the order and the plan's threads and vectors again with isl, over the integers. */
bool nest_check_exactly(Arena *arena, const Nest *nest, const Plan *plan, Refusal *why);
/* Whether each dependence within `loop` stays in one iteration of its only child, and of a loop collapsed
   with that. Then a thread that always gets the same iterations need not wait for the others. */
bool child_needs_no_barrier(Arena *arena, const Nest *nest, const Plan *plan, int loop);

#endif
