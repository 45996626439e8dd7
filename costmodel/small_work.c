#include "costmodel/small_work.h"

#include "costmodel/tuning.h"

#include <math.h>

/* The threads were chosen for the estimated sizes, so those pass. */
static const double LARGEST_HANDOVER_SHARE = 0.9;

static Bits all_counters(const Survey *survey, int statement) {
  return bits_below(survey->flat->region->statements[statement].domain.depth);
}

/* The guard counts the box around the domain. */
static double box_instances(const Survey *survey, int statement) {
  double box = 1;
  FOR_EACH_BIT (c, all_counters(survey, statement)) {
    Affine counter = affine_counter(c);
    Range range = estimate_range(&survey->flat->body->shapes[statement], &counter);
    box *= floor(range.high - range.low + 1);
  }
  return box;
}

/* The estimated sizes always pass. */
static WorkThreshold share_of_work(const Survey *survey, int statement, double share) {
  return (WorkThreshold){
      statement, all_counters(survey, statement),
      ceil(fmin(survey->weights->largest_threshold_share, share) * box_instances(survey, statement))};
}

/* The model draws a nest's data from the last cache in any case, and another core's is about as far away as
   memory. Only what the other cores' own caches hold is left there. */
double handover_cycles(const Machine *machine, double bytes) {
  const CostWeights *w = machine->weights;
  double cores = machine->cores, own = (double)machine->caches[machine->caches[1].is_shared ? 0 : 1].bytes;
  double moved = (cores - 1) * fmin(bytes / cores, own);
  double delay = 1 / machine->memory_bytes_per_cycle - 1 / machine->caches[CACHE_LEVELS - 1].bytes_per_cycle;
  return w->serial_neighbour_share * w->handover_factor * moved * fmax(0, delay);
}

WorkThreshold handover_threshold(const Survey *survey, const Machine *machine, WorkThreshold team_work,
                                 double core_cycles, double bytes) {
  double cycles = fmax(core_cycles, bytes / machine->caches[CACHE_LEVELS - 1].bytes_per_cycle);
  double saved = cycles * (machine->cores - 1) / machine->cores;
  /* Until the private caches are full, the saving and the price both grow with the size. */
  if (saved >= bytes * handover_cycles(machine, 1)) return team_work;
  double share = fmin(LARGEST_HANDOVER_SHARE, handover_cycles(machine, INFINITY) / saved);
  team_work.instances = fmax(team_work.instances, ceil(share * box_instances(survey, team_work.statement)));
  return team_work;
}

WorkThreshold team_threshold(const Survey *survey, const Machine *machine, int statement,
                             double core_cycles) {
  return share_of_work(survey, statement,
                       survey->weights->first_team_forks * machine->fork_cycles / core_cycles);
}

/* With a jammed loop, the skew also serves the core, at any size. */
static bool has_only_skewed_tiles(const FlatNest *flat, int statement) {
  bool is_skewed = false;
  for (int d = 0; d < flat->places[statement].depth; d++)
    is_skewed |=
        flat_tree(flat, statement, d)->tile && bits_count(affine_counters(flat_row(flat, statement, d))) > 1;
  return is_skewed && !flat->places[statement].jams;
}

WorkThreshold fast_path_threshold(const Survey *survey, WorkThreshold work, bool has_buffers,
                                  double core_cycles) {
  if (!bits_has(survey->statements, work.statement) || work.counters != all_counters(survey, work.statement))
    return work;
  double needed = has_only_skewed_tiles(survey->flat, work.statement) ? survey->weights->skewed_tile_cycles
                  : has_buffers                                       ? survey->weights->buffer_cycles
                                                                      : 0;
  work.instances =
      fmax(work.instances, share_of_work(survey, work.statement, needed / core_cycles).instances);
  return work;
}
