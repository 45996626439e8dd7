/* Choosing the loops that run on threads. */
#ifndef LOOPGP_COSTMODEL_PLACEMENT_H
#define LOOPGP_COSTMODEL_PLACEMENT_H

#include "costmodel/features.h"
#include "loopir/analysis/plan.h"

/* The serial prices of one surveyed loop. */
typedef struct {
  double cycles[MAX_STATEMENTS], memory_bytes[MAX_STATEMENTS];
  double private_miss_bytes[MAX_STATEMENTS]; /* from beyond the caches that a core has to itself */
  double loop_bytes[MAX_NEST_LOOPS];
} Prices;

typedef struct {
  double cycles;
  double threshold_weight; /* the serial cycles of the threaded loop that `threshold` speaks for */
  WorkThreshold threshold;
} Placement;

/* Fills the entries of `plans` for the loop and those under it. Unless `given` is NULL, the loops that have
   threads there get them, and no others. */
Placement place_threads(const Survey *survey, const Machine *machine, const Prices *prices, int loop,
                        const LoopPlan *given, LoopPlan *plans);

#endif
