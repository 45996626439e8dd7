/* A nest as a fixed list of numbers, for fitnesses and searches outside loopgp. */
#ifndef LOOPGP_COSTMODEL_NEST_FEATURES_H
#define LOOPGP_COSTMODEL_NEST_FEATURES_H

#include "costmodel/fitness.h"

/* The same names in the same order for every nest. `model` is a machine_fitness of `machine`. */
Figures nest_features(Arena *arena, const Machine *machine, const Fitness *model, const Nest *nest,
                      bool is_as_written);
/* About how many bytes its packed operands and the copies of its temporaries take, on all threads. */
double nest_buffer_bytes(Arena *scratch, const Machine *machine, const Nest *nest);

#endif
