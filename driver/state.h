/* A nest as a script sees it: the inside of a LoopgpState, for stepping and for a fitness of the user's. */
#ifndef LOOPGP_DRIVER_STATE_H
#define LOOPGP_DRIVER_STATE_H

#include "driver/outcome.h"
#include "grammar/trail.h"

#include <pthread.h>
#include <stdatomic.h>

/* What the states of one region share. */
typedef struct Subject {
  LoopgpRegion shown; /* first, so that a pointer to it leads here */
  const Outcome *outcome;
  const Nest *original;
  const Fitness *fitness, *machine_model;
  EmitOptions emit;
  bool names_range;
} Subject;

typedef LIST(LoopgpNode) ShownNodes;
typedef LIST(LoopgpStep) ShownSteps;

struct LoopgpState {
  Arena *arena; /* which holds this too */
  atomic_int holders;
  LoopgpState *parent; /* held, since nests share their parts */
  Subject subject;
  State place;
  uint64_t key; /* the nest's hash; 0 as written */
  Trail trail;
  Route route;
  bool is_candidate;  /* it belongs to a search */
  bool is_as_written; /* without threads and vectors */
  const LoopgpRefusal *refusal;

  pthread_mutex_t lock; /* for what follows, which is found on demand */
  bool has_expired;     /* its search has gone on, and only its own arena is left */
  const Plan *plan;
  const double *cost;
  const char *program, *text;
  size_t length;
  const LoopgpRefusal *unwritable;
  ShownNodes nodes;
  const ShownSteps *steps;
  LIST(LoopgpFeature) features;
};

/* Fills all but `fitness`, `emit` and the costs. */
Subject subject_for(Arena *arena, const Outcome *outcome, const Nest *original, LoopRange loops,
                    bool names_range);
/* At the end of `route`, whose nests must outlive it or its expiry, with the cursor on no loop. */
LoopgpState *state_new(const Subject *subject, Route route);
LoopgpState *state_hold(LoopgpState *state);
void state_release(LoopgpState *state);
const LoopgpRefusal *state_refusal(LoopgpState *state, const char *step, const Refusal *why);

/* Each fills its fields unless they are filled. Call them with the lock, or before the state is shared. */
void state_find_program(LoopgpState *state);
void state_find_nodes(LoopgpState *state);
void state_find_features(LoopgpState *state);
/* `text` and `length`, or else `unwritable`. */
void state_find_text(LoopgpState *state);

#endif
