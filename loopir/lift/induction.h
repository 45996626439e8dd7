/* A loop's variables as functions of the number of its iterations. */
#ifndef LOOPGP_LOOPIR_LIFT_INDUCTION_H
#define LOOPGP_LOOPIR_LIFT_INDUCTION_H

#include "loopir/lift/lifter.h"

/* Sets them as after `iterations` whole ones, or else as a `do` loop tests them in the last of those. */
void set_iteration(Lifter *l, const Loop *loop, const Poly *iterations, bool is_for_test);
const Poly *counter_at(Lifter *l, const Loop *loop, const Poly *iterations);

#endif
