/* A dependence in the user's own terms. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_OBSTACLE_H
#define LOOPGP_LOOPIR_ANALYSIS_OBSTACLE_H

#include "loopir/analysis/dependence.h"

/* Fills `why`, unless it is NULL, with the two accesses and their distance, after `prefix`. */
void obstacle_describe(Arena *arena, const Region *region, const Dependence *dependence, const char *prefix,
                       Refusal *why);

#endif
