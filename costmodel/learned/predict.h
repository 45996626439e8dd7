/* From the networks to a prediction for a whole program. Training and the models share it. */
#ifndef LOOPGP_COSTMODEL_LEARNED_PREDICT_H
#define LOOPGP_COSTMODEL_LEARNED_PREDICT_H

#include "costmodel/learned/weights.h"

typedef struct {
  double of[MAX_TRAITS];
} Traits;

/* All that is known of a step without the networks. */
typedef struct {
  int op;
  double step[STEP_TRAIT_COUNT];
  double outline[OUTLINE_COUNT]; /* after it */
} Stride;

/* Its outline is left to the caller. */
Stride stride_of(const Scales *scales, const Leg *leg);
/* Counts every trait. */
Traits count_traits(Arena *scratch, const Weights *weights, const Scales *scales, const Machine *machine,
                    const Nest *nest, bool is_as_written);

/* Fills what the traits network takes. */
void stride_input(const Weights *weights, const Traits *before, const Stride *stride, double *input);
Traits predict_traits(const Weights *weights, const Traits *before, const Stride *stride);
double predict_change(const Network *time, const double *before, const double *after);
/* The logarithm of a program's time over that of the nest as written. `placed` is the original with threads
   and lanes. */
double predict_log_time(const Weights *weights, const Traits *as_written, const Traits *placed,
                        const Stride *strides, int count);

/* Fills what the correcting network takes, and returns the machine model's cycles. */
double correction_input(Arena *scratch, const Scales *scales, const Machine *machine, const Nest *nest,
                        bool is_as_written, double input[CORRECTION_INPUTS]);

#endif
