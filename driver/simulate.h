/* `loopgp simulate`: every region of an outcome, before and after, on the simulated target. */
#ifndef LOOPGP_DRIVER_SIMULATE_H
#define LOOPGP_DRIVER_SIMULATE_H

#include "base/text.h"
#include "driver/outcome.h"
#include "target/simulate/simulator.h"

/* A variable or an array that the original touches. Extents are in bytes from where it starts or points. */
typedef struct {
  const char *name;
  bool is_pointee;
  Usage usage;
  bool is_result;
  uint64_t digest_before, digest_after; /* of the extent that the original writes */
} SimulatedObject;

typedef struct {
  int cores;
  Counts counts;
} SweepPoint;

typedef struct {
  const Function *function;
  const RegionOutcome *region;
  const char *sizes;
  const char *program; /* for a region that stays, the best that was found */
  const char *refusal; /* why there are no counts, or NULL */
  Counts before, after;
  bool falls_back;
  const char *difference, *race; /* the first of each, on any number of cores; or NULL */
  LIST(SimulatedObject) objects;
  LIST(SweepPoint) sweep;
} SimulatedRegion;

typedef struct {
  const Outcome *outcome;
  LIST(SimulatedRegion) regions;
} Simulation;

Scenario driver_scenario(Arena *arena, Outcome *outcome, const Region *region);
/* The outcome must have kept its details. Refusals, races and differences go to its diagnostics and status.
 */
Simulation simulate_outcome(Outcome *outcome);

#endif
