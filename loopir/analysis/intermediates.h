/* Intermediates: arrays that only pass values from one stage of a region to another, so that a part of one
   can stand for the whole. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_INTERMEDIATES_H
#define LOOPGP_LOOPIR_ANALYSIS_INTERMEDIATES_H

#include "loopir/analysis/revision.h"

/* The most source loops of which each iteration reads only what it has itself written to the array. It is -1
   unless the array could be an intermediate: nothing else reads it, and a buffer can take its place. */
int intermediate_depth(const Body *body, int array);
/* Turns such an array into a temporary. The revision must hold all its statements already. */
void revision_make_intermediate(Revision *revision, int array, int private_depth);
/* Whether all its accesses are to whole numbers of one type that a buffer's can replace, and every store is
 * certain. */
bool array_may_be_replaced(Arena *arena, const Region *region, int array);
/* Whether a store comes before each instance of the read, in the same iteration of the `depth` outer loops.
 */
bool read_is_fed(isl_ctx *isl, const Body *body, int target, const Access *access, int depth);

#endif
