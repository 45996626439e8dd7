/* One region on a simulated machine, as written and as loopgp rewrites it. A rewrite is run from its emitted
   text, guard and directives included. */
#ifndef LOOPGP_TARGET_SIMULATE_SIMULATOR_H
#define LOOPGP_TARGET_SIMULATE_SIMULATOR_H

#include "costmodel/fitness.h"
#include "emit/text/emit.h"
#include "loopir/lift/lift.h"
#include "parser/parser.h"
#include "target/simulate/run.h"

typedef struct {
  const Region *region;
  const Machine *machine;
  CompileFlags flags; /* that the region's file was parsed with */
  uint64_t seed;
  const char *data_directory; /* or NULL */
} Scenario;

/* Not for several threads at once. */
typedef struct {
  Arena *arena;
  Scenario scenario;
  World *world;
  const char *sizes; /* such as "n = 40, m = 50" */
  double instances;  /* of statements, roughly */
  int64_t most_instructions;
} Simulator;

/* `rewritten` is the region that the new text is made from; it may be the scenario's own. */
Simulator *simulator_new(Arena *arena, const Scenario *scenario, const Region *rewritten);
/* These two return NULL after filling `why`. */
const Executable *simulator_load_original(Simulator *simulator, Refusal *why);
const Executable *simulator_load_rewrite(Simulator *simulator, const Rewrite *rewrite, Refusal *why);
/* The distance-operand machine ignores `cores`. */
Execution simulator_run(Arena *arena, const Simulator *simulator, const Executable *executable, int cores);

/* The counts that mean something on this machine. */
Figures counts_figures(Arena *arena, const Machine *machine, const Counts *counts);

/* Simulated cycles, with the plans that `planner` chooses. Returns NULL after filling `why`. */
const Fitness *simulated_fitness(Arena *arena, const Scenario *scenario, const Fitness *planner,
                                 Refusal *why);

#endif
