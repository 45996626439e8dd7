/* The choices of a plan as text, so that a time stays a fact about the code that ran when the weights change.
   Each loop, in preorder, is `t` if it has threads and else `-`. After a blank, each statement is the depth
   of its lanes as a letter from `a`, or `-`. */
#ifndef LOOPGP_BENCH_FIT_PLANS_H
#define LOOPGP_BENCH_FIT_PLANS_H

#include "loopir/analysis/plan.h"

const char *plan_print(Arena *arena, const Nest *nest, const Plan *plan);
/* Fills what machine_cycles_of_plan reads. Returns false if the text is of another nest. */
bool plan_parse(const char *text, const Nest *nest, Plan *plan);

#endif
