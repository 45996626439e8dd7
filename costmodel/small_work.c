#include "costmodel/small_work.h"

#include "costmodel/tuning.h"

#include <math.h>

static Bits all_counters(const Survey *survey, int statement) {
  return bits_below(survey->flat->region->statements[statement].domain.depth);
}

/* The estimated sizes always pass. */
static WorkThreshold share_of_work(const Survey *survey, int statement, double share) {
  Bits counters = all_counters(survey, statement);
  /* The guard counts the box around the domain. */
  double box = 1;
  FOR_EACH_BIT (c, counters) {
    Affine counter = affine_counter(c);
    Range range = estimate_range(&survey->flat->body->shapes[statement], &counter);
    box *= floor(range.high - range.low + 1);
  }
  return (WorkThreshold){statement, counters,
                         ceil(fmin(survey->weights->largest_threshold_share, share) * box)};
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
