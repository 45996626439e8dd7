/* The likely value of an integer expression, from the options and the rest of the file. Never a proof. */
#ifndef LOOPGP_LOOPIR_LIFT_LIKELY_H
#define LOOPGP_LOOPIR_LIFT_LIKELY_H

#include "loopir/region.h"

/* Returns NAN if nothing tells. `expression` stands in the region's function. Where it depends on the
   expression of parameter k, that has the value `assumed[k]` unless this is NAN; `assumed` may be NULL. */
double likely_value(const Region *region, const Node *expression, const double *assumed);

#endif
