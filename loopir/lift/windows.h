/* The window of a filter: a loop that sums over an offset, as `k` does in `y[i] += w[k] * x[i + k]`. */
#ifndef LOOPGP_LOOPIR_LIFT_WINDOWS_H
#define LOOPGP_LOOPIR_LIFT_WINDOWS_H

#include "loopir/region.h"

/* The statement's counters that run over a window. */
Bits window_counters(const Region *region, const Statement *statement);
/* The parameters that end those loops of the statement, and none of its others. */
Bits window_parameters(const Region *region, const Statement *statement);

#endif
