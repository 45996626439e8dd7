/* Fitting the networks. Each operator's network starts from one that was fitted to the steps of all
   operators, so that a rare operator still gets a sensible one. The same lessons and seed give the same
   weights. */
#ifndef LOOPGP_APPS_RESEARCH_LEARN_FIT_H
#define LOOPGP_APPS_RESEARCH_LEARN_FIT_H

#include "apps/research/learn/lesson.h"

/* Weights for every transformation in the operator table, as yet without networks. */
Weights *weights_untrained(Arena *arena);
/* From lessons that were not timed. */
void fit_traits(Arena *arena, Weights *weights, Lessons lessons, uint64_t seed);
/* The time networks and the correction, from timed lessons, once the traits are fitted. */
void fit_times(Arena *arena, Weights *weights, Lessons lessons, uint64_t seed);

#endif
