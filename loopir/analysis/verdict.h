/* What a nest and its plan mean for each source loop. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_VERDICT_H
#define LOOPGP_LOOPIR_ANALYSIS_VERDICT_H

#include "loopir/analysis/plan.h"

typedef enum { VERDICT_KEPT, VERDICT_RESTRUCTURED, VERDICT_PARALLEL } Verdict;

/* What `nest`, reached from `original`, does with source loop L`number`. */
Verdict loop_verdict(const Nest *original, const Nest *nest, const Plan *plan, int number);
/* Returns true if the iterations of L`number` as written are independent. Else `why` names the two accesses
   and their distance, or the state that ties the loop to its thread. */
bool loop_is_independent(Arena *arena, const Nest *original, int number, Refusal *why);

#endif
