/* Guesses at where a function's time goes, for its loops that are not modelled too. They only rank loops. */
#ifndef LOOPGP_DRIVER_WORKLOAD_H
#define LOOPGP_DRIVER_WORKLOAD_H

#include "driver/outcome.h"

/* A call of a function that is not the library's, and how often one run of its caller makes it. */
typedef struct {
  const Function *callee;
  double count;
} CallEstimate;

/* In one run of the function, as it is written. Arrays have an entry for each loop; Lk's is k - 1. */
typedef struct {
  double *cycles;        /* of the loop, without the loops of its callees unless it is rewritten */
  double *region_cycles; /* of the region that starts with the loop, or 0 */
  LIST(CallEstimate) calls;
} Workload;

/* `function` need not have loops, or be among the outcome's. */
Workload workload_of(Arena *arena, const Outcome *outcome, const Function *function);

#endif
