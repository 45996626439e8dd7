/* The table of models that --model chooses from. */
#ifndef LOOPGP_DRIVER_MODELS_H
#define LOOPGP_DRIVER_MODELS_H

#include "costmodel/fitness.h"
#include "driver/outcome.h"

/* All of it outlives the fitness. */
typedef struct {
  const Options *options;
  const Machine *machine;
  const Nest *original;
  LoopgpResult *outcome; /* whose status a model sets if its tools fail */
  LoopRange loops;
  bool names_range; /* programs start with it */
  EmitOptions emit; /* that a winner is written with, under a model that has a serial cost */
} ModelInput;

typedef struct {
  const char *name;
  const char *summary; /* one line for --help */
  /* The fitness for one region. Returns NULL after filling `why`. */
  const Fitness *(*create)(Arena *arena, const ModelInput *input, Refusal *why);
  double negligible_cost; /* a region whose serial cost is below this is not worth a search */
  bool is_for_size;       /* its rewrites are plain, and it orders locals too; see driver/size.h */
  bool is_slow;           /* it compiles or runs code */
  bool is_trained;        /* it reads --weights and --profile */
  /* Called once the region is done; may be NULL. */
  void (*finish)(const Fitness *fitness, Outcome *outcome);
} Model;

/* The index of a model that has no name on the command line. */
enum { MODEL_CALLBACK = -1 };

/* The first is the default. Returns NULL past the last. */
const Model *model_at(int index);
/* The --profile that is of this file, or NULL. */
const struct LineCounts *profile_for(const Options *options, const Source *source);

#endif
