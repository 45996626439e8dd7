/* Maxima that the lanes of a vector search for. */
#ifndef LOOPGP_EMIT_LOOPS_LANE_EXTREMES_H
#define LOOPGP_EMIT_LOOPS_LANE_EXTREMES_H

#include "emit/loops/emitter.h"

/* Those of `statements` in a loop with lanes. An extreme is in this thread's own copy, if it has one. */
Reductions lane_reductions(Emitter *e, Bits statements, int loop);
/* Saves the extremes that the loop's lanes search for, and returns the statements that must follow the loop.
 */
Nodes lane_extremes_open(Emitter *e, int loop);

#endif
