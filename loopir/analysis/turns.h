/* Loops that carry a dependence, and that threads can still share if they take turns for a small part. The
   layout must have traced the loop's statements. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_TURNS_H
#define LOOPGP_LOOPIR_ANALYSIS_TURNS_H

#include "loopir/analysis/extremes.h"
#include "loopir/analysis/threading.h"

/* It has either extremes or a tail. */
typedef struct {
  Extremes
      extremes; /* each thread finds its own in one block of iterations; then they compare them in turn */
  Bits tail;    /* the statements at the end of the body, which run for one iteration after the other */
  Reductions reductions; /* of scalars, among the other statements */
} Turns;

bool loop_may_take_turns(const FlatNest *flat, int loop, Turns *turns);
/* Whether the loop accumulates, in order, what its sibling `earlier` has left in a buffer at the same values.
 */
bool loop_may_relay(const FlatNest *flat, int earlier, int loop);
/* As find_reductions, for the lanes of an innermost loop. They may also search for extremes that take any
   order, if the value from before the loop is put back unless it was exceeded. */
bool find_lane_reductions(const FlatNest *flat, Bits statements, int depth, Reductions *reductions);
/* Whether the turns keep the order of a dependence that the loop carries forward. */
bool turns_keep_order(const Turns *turns, const Dependence *dependence);

#endif
