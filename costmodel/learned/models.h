/* The models that were trained on measured times. The machine model places their threads and lanes, and gives
   the cycles of the nest as written, which they scale. */
#ifndef LOOPGP_COSTMODEL_LEARNED_MODELS_H
#define LOOPGP_COSTMODEL_LEARNED_MODELS_H

#include "costmodel/fitness.h"
#include "costmodel/learned/weights.h"

/* `profile` may be NULL. All arguments must outlive the fitness. */
const Fitness *learned_fitness(Arena *arena, const Weights *weights, const Machine *machine,
                               const Nest *original, const LineCounts *profile);
const Fitness *corrected_fitness(Arena *arena, const Weights *weights, const Machine *machine,
                                 const Nest *original, const LineCounts *profile);

#endif
