/* Loops that do nothing but add up buffers, for which the run-time has a faster way to the same bits. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_ADDITIONS_H
#define LOOPGP_LOOPIR_ANALYSIS_ADDITIONS_H

#include "loopir/analysis/legality.h"

/* `sum += term;` in floats or in doubles, where `term` is a temporary variable. */
typedef struct {
  const Access *sum, *term;
} Addition;

/* Both are NULL for any other statement. */
Addition addition_of(const Region *region, int index);
/* Whether the loop holds only additions, each to a sum of its own, and steps through the copies of their
   terms. The layout must have traced the users of those. */
bool loop_only_adds_up(const FlatNest *flat, int loop);

#endif
