/* Statements whose rounding to float a compiler is known to lose. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_ROUNDINGS_H
#define LOOPGP_LOOPIR_ANALYSIS_ROUNDINGS_H

#include "loopir/analysis/body.h"

/* Those that round a double to a float which is later widened again, as `sum += 0.4 * x[k]` does. Where gcc
   12 packs jammed copies of them into one vector, it drops both conversions. */
Bits fragile_roundings(const Body *body);

#endif
