/* Vectors over 8- and 16-bit integers. gcc gives all vectors of a loop one size, so the narrowest element
   decides how many lanes it takes to fill them: with 16 lanes of bytes, even the 32-bit sums get 128 bits. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_NARROW_LANES_H
#define LOOPGP_LOOPIR_ANALYSIS_NARROW_LANES_H

#include "loopir/analysis/basis.h"

/* The size of the narrowest such element that moves with the loop at `depth`, or 0. `bases` is by statement.
 */
int narrowest_in_lanes(const FlatNest *flat, const Basis *bases, Bits statements, int depth);
/* The greatest power of two of lanes, up to `most`, that one run of that loop is likely to fill. */
int lanes_filled(const FlatNest *flat, int statement, int depth, int most);

#endif
