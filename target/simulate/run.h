/* Running lowered code on one of the two simulated machines. */
#ifndef LOOPGP_TARGET_SIMULATE_RUN_H
#define LOOPGP_TARGET_SIMULATE_RUN_H

#include "costmodel/machine.h"
#include "target/simulate/code.h"

typedef struct {
  double cycles;
  int64_t instructions, loads, stores, misses[CACHE_LEVELS];
  int64_t statements;
  /* Only on a multicore. */
  int64_t parallel_steps; /* statements, counting between two barriers only those of the busiest core */
  int64_t barriers, races;
  double balance; /* the share of their time in parallel regions that the cores do not wait for each other */
  /* Only on the distance-operand machine. */
  int64_t rmovs;
} Counts;

typedef struct {
  Counts counts;
  Memory *memory;
  bool falls_back;  /* a guard failed */
  const char *race; /* the first, or NULL */
  Refusal why;      /* has a text if the run did not come to its end */
} Execution;

typedef struct {
  const Executable *executable;
  World *world;
  const Machine *machine;
  int64_t most_instructions;
} Launch;

/* A description with the name "straight" stands for the distance-operand machine, which has no third cache.
 */
bool machine_is_straight(const Machine *machine);

Execution run_on_multicore(Arena *arena, const Launch *launch);
/* The executable must have been lowered without OpenMP. */
Execution run_on_straight(Arena *arena, const Launch *launch);

#endif
