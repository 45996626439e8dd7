/* Counts what isl does for a region, in the `operations` of its options. */
#ifndef LOOPGP_LOOPIR_LIFT_OPERATIONS_H
#define LOOPGP_LOOPIR_LIFT_OPERATIONS_H

#include "loopir/sets.h"

/* Counts the context's operations so far, and lets it start afresh. */
void operations_count(isl_ctx *context, const Region *region);
void operations_count_and_free(isl_ctx *context, const Region *region);

#endif
