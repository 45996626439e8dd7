/* What a user could do about a loop that is held back, each as a change to the options or the code. */
#ifndef LOOPGP_DRIVER_REMEDIES_H
#define LOOPGP_DRIVER_REMEDIES_H

#include "driver/outcome.h"

/* Copies of what a run starts from, which a remedy changes. */
typedef struct {
  Arena *arena;
  Options options;
  Unit unit;
  Function function;
  const Node *nest;        /* the outermost loop around the one in question */
  const LoopOutcome *loop; /* that one */
} Trial;

typedef struct {
  Reason reason;
  /* Changes the trial, and returns the advice that tells a user to do the same; NULL if it does not fit. */
  const char *(*apply)(Trial *trial);
  bool is_for_nest;   /* it does the same whichever loop of a nest it is asked about */
  bool needs_threads; /* it asks for an edit that nothing less would repay */
} Remedy;

/* In the order in which they are tried. Returns NULL past the last. */
const Remedy *remedy_at(int index);

#endif
