#include "costmodel/streaming.h"

#include "costmodel/features.h"
#include "costmodel/tuning.h"

#include <math.h>

static double bytes_per_cycle(const Machine *machine, double footprint) {
  const Cache *last = &machine->caches[CACHE_LEVELS - 1];
  if (footprint <= (double)machine->caches[CACHE_LEVELS - 2].bytes * machine->cores) return INFINITY;
  if (footprint <= (double)last->bytes * machine->weights->shared_cache_share)
    return last->bytes_per_cycle * machine->cores;
  return fmin(machine->memory_bytes_per_cycle * machine->cores, machine->all_cores_memory_bytes_per_cycle);
}

double streaming_cycles(Arena *scratch, const Machine *machine, const Nest *nest) {
  FlatNest *flat = flat_nest_new(scratch, nest);
  double cycles = 0, loop_bytes[MAX_NEST_LOOPS];
  TrafficFeatures traffic[MAX_STATEMENTS];
  for (int root = 0; root < flat->loop_count; root = flat->loops[root].end) {
    Survey survey = survey_new(scratch, machine->weights, flat, flat->loops[root].tree->statements);
    traffic_features(&survey, machine, traffic, loop_bytes);
    for (int sweep = root + 1; sweep < flat->loops[root].end; sweep = flat->loops[sweep].end)
      cycles += survey.passes[bits_first(flat->loops[sweep].tree->statements)].entries[1] *
                loop_bytes[sweep] / bytes_per_cycle(machine, loop_bytes[sweep]);
  }
  return cycles;
}
