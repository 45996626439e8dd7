/* When a loop's condition ends it, as limits on its counter. */
#ifndef LOOPGP_LOOPIR_LIFT_TERMINATION_H
#define LOOPGP_LOOPIR_LIFT_TERMINATION_H

#include "loopir/lift/lifter.h"

/* Moves the path into the iterations that run. Returns false if no limits describe them. */
bool enter_counted(Lifter *l, Loop *loop);
/* Moves it into some iteration of such a loop. */
void enter_uncounted(Lifter *l, Loop *loop);

#endif
