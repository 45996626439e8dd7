/* An index or a pointer whose step grows or shrinks with the loop's counter, as in a walk through a packed
   triangle. It follows from the counter's triangular number. */
#ifndef LOOPGP_LOOPIR_LIFT_GROWING_STEPS_H
#define LOOPGP_LOOPIR_LIFT_GROWING_STEPS_H

#include "loopir/lift/lifter.h"

/* In the iteration that the open loop is in: gives the variables that have a `growth` their values. */
void enter_growing_steps(Lifter *l, Loop *loop);
/* At the end of that iteration: learns of each that has moved otherwise. */
void confirm_growing_steps(Lifter *l, const Loop *loop);

#endif
