/* A statement's counters in terms of the loops around it: the inverse of its rows. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_BASIS_H
#define LOOPGP_LOOPIR_ANALYSIS_BASIS_H

#include "loopir/analysis/legality.h"

/* counter[c] * denominator is the sum over depths d of steps[d][c] * (the loop's value - its row's other
 * terms). */
typedef struct {
  Bits
      pivots; /* the depths whose loops move the statement; in the others it has one iteration, or a tile's */
  int32_t steps[MAX_NEST_DEPTH][MAX_COUNTERS];
  int32_t denominator;
} Basis;

/* Returns false if the rows do not tell all instances apart. */
bool basis_of(const FlatNest *flat, int statement, Basis *basis);
/* How much `a` grows with one iteration of the loop at `depth`, times the denominator. */
static inline int64_t basis_slope(const Basis *basis, int depth, const Affine *a) {
  int64_t slope = 0;
  for (int c = 0; c < MAX_COUNTERS; c++) slope += (int64_t)basis->steps[depth][c] * a->counter[c];
  return slope;
}
/* What is left of `a` where all loops' values are zero: parameters and a constant, times the denominator. */
Affine basis_rest(const FlatNest *flat, int statement, const Basis *basis, const Affine *a);

#endif
