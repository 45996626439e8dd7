/* A trained model: its networks, and the JSON file that holds them. */
#ifndef LOOPGP_COSTMODEL_LEARNED_WEIGHTS_H
#define LOOPGP_COSTMODEL_LEARNED_WEIGHTS_H

#include "costmodel/learned/network.h"
#include "costmodel/learned/traits.h"

typedef struct {
  /* From the traits before a step, those of the step and the outline after it, to the change in all other
     traits. */
  Network traits;
  /* The change in log time is its output for the traits after the step, less that for the traits before. */
  Network time;
} StepNetworks;

typedef struct Weights {
  const char *origin; /* what it was trained by and on, for a person */
  /* The operators that it was trained with, by index. Each has a room among the traits, and its networks. */
  int operator_count;
  int operators[MAX_ROOMS];
  StepNetworks own[MAX_ROOMS];
  StepNetworks common; /* for placing threads and lanes, and for an operator that is newer than the model */
  Network correction;  /* to the logarithm of the machine model's cycles */
} Weights;

enum { CORRECTION_INPUTS = FIRST_ROOM + 1 };

static inline int weights_trait_count(const Weights *weights) {
  return FIRST_ROOM + ROOM_TRAITS * weights->operator_count;
}
static inline int weights_step_input_count(const Weights *weights) {
  return weights_trait_count(weights) + STEP_TRAIT_COUNT + OUTLINE_COUNT;
}
/* The operator's place in `own`, or -1. */
int weights_find(const Weights *weights, int op);

/* These return NULL after an error. `path` is for messages. */
const Weights *weights_parse(Arena *arena, const char *path, const char *json, size_t length,
                             Diagnostics *diagnostics);
const Weights *weights_shipped(Arena *arena, Diagnostics *diagnostics);
const char *weights_print(Arena *arena, const Weights *weights);

#endif
