/* Conditions among rearranged loops. Counter k of a set or an Affine is that of the k-th loop from outside.
 */
#ifndef LOOPGP_EMIT_LOOPS_REARRANGE_CONDITIONS_H
#define LOOPGP_EMIT_LOOPS_REARRANGE_CONDITIONS_H

#include "loopir/sets.h"

/* Where the text being written stands. */
typedef struct {
  Arena *arena;
  const Region *region;
  const Var *counters[MAX_COUNTERS];
  int depth;
  isl_basic_set *known; /* exactly the values that get here; borrowed */
} Spot;

/* What the parameters' types and the `if`s around the region say of their values. */
Domain given_values(Arena *arena, const Region *region);

/* The variable or the macro that `a` is, but for its constant; NULL if it is anything else. */
const Node *spot_operand(const Spot *spot, const Affine *a);
/* Finds a test that holds here just for `values`, and does no arithmetic; it is NULL if it always holds.
   Borrows `values`. */
bool spot_condition(const Spot *spot, isl_basic_set *values, const Node **condition);

#endif
