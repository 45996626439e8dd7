/* A fitness of the user's: a callback, or a command. The machine model places threads and vectors. */
#ifndef LOOPGP_DRIVER_OWN_FITNESS_H
#define LOOPGP_DRIVER_OWN_FITNESS_H

#include "driver/models.h"
#include "driver/state.h"

/* driver/own_fitness.c */
const Fitness *own_fitness(Arena *arena, const ModelInput *input, Refusal *why);
/* Tells of the programs on which it failed. */
void own_fitness_finish(const Fitness *fitness, Outcome *outcome);

typedef struct {
  double cost;
  const char *failure; /* NULL if there is a cost */
  bool cannot_start;   /* no candidate would fare better */
} Judgement;

/* driver/own_callback.c. A call that runs out of time goes on by itself, with a state that has expired. */
Judgement judge_by_callback(Arena *scratch, const FitnessOptions *options, LoopgpState *candidate);
/* driver/own_command.c. The candidate's files are written to `folder`, and removed again. */
Judgement judge_by_command(Arena *scratch, const FitnessOptions *options, const char *folder, Words flags,
                           LoopgpState *candidate);

#endif
