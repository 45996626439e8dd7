/* Local search around one program: a variable neighbourhood descent over its arguments and its steps. */
#ifndef LOOPGP_GP_DESCENT_H
#define LOOPGP_GP_DESCENT_H

#include "gp/run.h"

typedef struct {
  Run *run;
  Bits focus;
  int64_t last_evaluation; /* it ends when the search has scored this many nests */
} Descent;

/* Both return the best program met, which lives in the run's `living` arena, and offer all to the hall. */
Individual descend_arguments(const Descent *descent, Individual start);
Individual descend(const Descent *descent, Individual start);

#endif
