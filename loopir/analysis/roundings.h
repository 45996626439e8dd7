/* Where gcc 12 packs neighbouring statements into one vector, it drops a conversion from double to float
   together with the one back, as in `sum += 0.4 * x[k]`. No step may give it a new chance to. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_ROUNDINGS_H
#define LOOPGP_LOOPIR_ANALYSIS_ROUNDINGS_H

#include "loopir/analysis/legality.h"

/* The statements that round a double to a float which is later widened again. */
Bits fragile_roundings(const Body *body);
/* Whether the order could put the statement's rounding and that widening in one straight piece of code, where
   the source keeps them apart. */
bool rounding_meets_widening(const FlatNest *flat, int statement);

#endif
