/* Shortening a winner. */
#ifndef LOOPGP_GP_SIMPLIFY_H
#define LOOPGP_GP_SIMPLIFY_H

#include "gp/chain.h"

/* Drops steps until dropping any other one would cost more than its length and its lines are worth. The
   program has its solved arguments written out, and every step of it applies. */
Program simplify(Arena *arena, Space *space, Chain chain);
/* Like simplify, but also drops steps, or distributes a nest first, wherever that saves lines and the cost
 * stays within `most_cost`. */
Program simplify_within(Arena *arena, Space *space, Program program, double most_cost);
/* Like simplify, but also looks for shorter ways to the same nest: it reorders steps, lets one step do the
   work of two, and leaves out arguments that say nothing. That takes longer, so it is for the winner alone.
 */
Program simplify_thoroughly(Arena *arena, Space *space, Program program);

#endif
