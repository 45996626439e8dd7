/* Guesses at where a function's time goes, for its loops that are not modelled too. They only rank loops. */
#ifndef LOOPGP_DRIVER_WORKLOAD_H
#define LOOPGP_DRIVER_WORKLOAD_H

#include "driver/outcome.h"

/* Fills in the outcome's calls, and the `cycles` of its loops and regions: those in one run of their
   function, as it is written. A callee's loops count only towards a region that is rewritten. */
void workload_estimate(Outcome *outcome);

#endif
