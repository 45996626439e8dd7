#include "driver/callees.h"

#include "costmodel/op_counts.h"
#include "costmodel/streaming.h"
#include "driver/replay.h"

#include <string.h>

/* Of the inlined loops' time. Below it, the calls' own rewrites decide, and the bound says too little. */
static const double LEAST_TRAFFIC_SHARE = 0.15;

double least_cycles_of_calls(Arena *arena, const Options *options, const Machine *machine,
                             const RegionDetails *region, int first_loop) {
  if (strcmp(region->fitness->unit, "cycles") != 0 || region->fitness->is_slow ||
      region->plan.loops[0].threads != THREADS_NONE || !calls_heavy_function(region->original->body))
    return 0;
  const Step steps[] = {step_anchor(first_loop), {operator_find("Inline", strlen("Inline"))}};
  Replay run = replay(arena, region->original, (Program){steps, COUNT_OF(steps)}, options, machine);
  if (!run.route.count) return 0;
  double cycles = streaming_cycles(arena, machine, run.nest);
  return cycles > LEAST_TRAFFIC_SHARE * fitness_cost(region->fitness, arena, run.route, NULL) ? cycles : 0;
}
