/* Searches for a greatest or a least value, perhaps with its position. The first of equal values wins and no
   NaN does, so the results of consecutive blocks of iterations, compared in their order, give the same bits.
 */
#ifndef LOOPGP_LOOPIR_ANALYSIS_EXTREMES_H
#define LOOPGP_LOOPIR_ANALYSIS_EXTREMES_H

#include "loopir/analysis/legality.h"

enum { MAX_EXTREMES = 4, MAX_EXTREME_PARTS = 4 };

typedef struct {
  int arrays[MAX_EXTREME_PARTS]; /* plain variables: the extreme, and then those that are set with it */
  int array_count;
  bool is_greatest;
  bool takes_any_order; /* a maximum alone, of values that are never negative: equal ones have equal bits */
  /* `m = m > x ? m : x`, where x is never negative. A NaN gets in, and the next value replaces it, so a block
     that meets one overrules all before it. */
  bool lets_nan_in;
  const Function *function; /* fmax or fmin, if it makes the comparison */
} Extreme;

typedef struct {
  Extreme items[MAX_EXTREMES];
  int count;
} Extremes;

/* Those whose variables `statements` use in no other way. */
Extremes extremes_among(const Body *body, Bits statements);
bool extremes_hold_array(const Extremes *extremes, int array);

#endif
