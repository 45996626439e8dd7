/* The fast path of a region: a nest as C loops with pragmas. */
#ifndef LOOPGP_EMIT_LOOPS_LOOPS_H
#define LOOPGP_EMIT_LOOPS_LOOPS_H

#include "emit/guard/needs.h"
#include "emit/runtime/code.h"
#include "loopir/analysis/plan.h"

/* Adds the contents of one block to `code`: the region's prologue, the loops, and its epilogue. They are
   right for any parameter values within `needs`, empty domains included, but evaluate every parameter that
   they use. Returns false after filling `why`. */
bool emit_loops(Code *code, const Nest *nest, const Plan *plan, LoopNeeds *needs, Refusal *why);

#endif
