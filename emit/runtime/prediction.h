/* What the machine model expects of a nest as it is written, at the estimated sizes. */
#ifndef LOOPGP_EMIT_RUNTIME_PREDICTION_H
#define LOOPGP_EMIT_RUNTIME_PREDICTION_H

typedef struct {
  double cycles;
  double cached_cycles; /* if nothing missed the caches */
  double unknown_trips; /* that it counts for a loop inside a statement, if its bound is only a guess */
} Prediction;

#endif
