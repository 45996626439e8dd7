#include "driver/workload.h"

#include "driver/trip_guesses.h"

#include <math.h>
#include <string.h>

enum { CALL_CYCLES = 20, NODES_PER_CYCLE = 4 };
/* What the model takes an unknown size for, in a loop alone and in a nest. */
enum { MODEL_LONE_TRIPS = 4000000, MODEL_NESTED_TRIPS = 1000 };

typedef struct {
  Outcome *file;
  const Function *function;
  FunctionOutcome *outcome; /* or NULL */
  const Trips *trips;
  /* For each loop. */
  double *cycles;
  bool *has_calls; /* that are in the file's list */
} Walk;

/* How often a node runs, and the same with modest guesses, since those multiply along a chain of calls. */
typedef struct {
  double count, call_count;
} Frequency;

static bool is_priced(const RegionOutcome *region) {
  return region->serial_cost > 0 && !strcmp(region->cost_unit, "cycles");
}

/* The cost of such a region has that of its callees in it. */
static bool is_in_priced_rewrite(const Walk *walk, const Node *node) {
  for (int r = 0; walk->outcome && r < walk->outcome->regions.count; r++) {
    const RegionOutcome *region = &walk->outcome->regions.items[r];
    if (region->is_rewritten && is_priced(region) && span_contains(region->span, node->where)) return true;
  }
  return false;
}

static double walk_node(Walk *walk, const Node *node, Frequency frequency) {
  if (!node) return 0;
  int calls_before = walk->file->calls.count;
  if (node->loop_number) {
    Trips trips = walk->trips[node->loop_number - 1];
    frequency.count *= trips.count;
    frequency.call_count *= trips.is_guess ? fmin(trips.count, OTHER_TRIPS) : trips.count;
  }
  if (node->kind == NODE_CALL && !node->function->is_from_system && !is_in_priced_rewrite(walk, node))
    PUSH(walk->file->arena, walk->file->calls,
         (CallEstimate){walk->function, node->function, frequency.call_count});
  double cycles = frequency.count * (node->kind == NODE_CALL ? CALL_CYCLES : 1.0 / NODES_PER_CYCLE);
  for (int k = 0; k < node->kid_count; k++) cycles += walk_node(walk, node->kids[k], frequency);
  if (!node->loop_number) return cycles;
  walk->cycles[node->loop_number - 1] = cycles;
  walk->has_calls[node->loop_number - 1] = walk->file->calls.count > calls_before;
  return cycles;
}

/* Brings the model's figure for one run of the loops L`first` to L`last` to the sizes that are guessed here,
   along the heaviest path through them. */
static double rescaling(const Walk *walk, int first, int last) {
  const LoopOutcome *loops = walk->outcome->loops.items;
  const double *cycles = walk->cycles;
  int heaviest = last;
  for (int k = first; k < last; k++)
    if (loops[k].parent != k && cycles[k - 1] > cycles[heaviest - 1]) heaviest = k;
  double assumed = loops[heaviest - 1].parent < first ? MODEL_LONE_TRIPS : MODEL_NESTED_TRIPS, scale = 1;
  for (int k = heaviest; k >= first; k = loops[k - 1].parent)
    if (walk->trips[k - 1].is_guess) scale *= fmin(1, walk->trips[k - 1].count / assumed);
  return scale;
}

/* The model knows better, so its figure is shared out among the region's loops, and passed on outward. */
static void take_from_model(Walk *walk, RegionOutcome *region) {
  const LoopOutcome *loops = walk->outcome->loops.items;
  double *cycles = walk->cycles, guessed = 0;
  int first = region->loops.first, last = region->loops.last;
  while (last < walk->outcome->loops.count && loops[last].depth > loops[first - 1].depth) last++;
  for (int k = first - 1; k < last; k++) guessed += loops[k].depth == loops[first - 1].depth ? cycles[k] : 0;
  region->cycles = guessed;
  if (!(guessed > 0) || !is_priced(region)) return;
  /* The callees of a loop that is kept answer for their own time. */
  for (int k = first - 1; k < last; k++)
    if (walk->has_calls[k]) return;
  double modelled = region->serial_cost;
  for (int outer = loops[first - 1].parent; outer; outer = loops[outer - 1].parent)
    modelled *= walk->trips[outer - 1].count;
  /* The model may have had sizes from the arrays' types, which need no rescaling. */
  double better = fmax(modelled * rescaling(walk, first, last), fmin(modelled, guessed));
  region->cycles = better;
  for (int k = first - 1; k < last; k++) cycles[k] *= better / guessed;
  for (int outer = loops[first - 1].parent; outer; outer = loops[outer - 1].parent)
    cycles[outer - 1] = better + fmax(0, cycles[outer - 1] - guessed);
}

static void estimate_function(Arena *scratch, Outcome *file, const Function *function) {
  Walk walk = {file,
               function,
               NULL,
               trips_guess(scratch, file, function),
               NEW_ARRAY(scratch, double, function->loop_count),
               NEW_ARRAY(scratch, bool, function->loop_count)};
  for (int f = 0; f < file->functions.count; f++)
    if (file->functions.items[f].function == function) walk.outcome = &file->functions.items[f];
  walk_node(&walk, function->body, (Frequency){1, 1});
  if (!walk.outcome) return;
  for (int r = 0; r < walk.outcome->regions.count; r++)
    take_from_model(&walk, &walk.outcome->regions.items[r]);
  for (int k = 0; k < walk.outcome->loops.count; k++) walk.outcome->loops.items[k].cycles = walk.cycles[k];
}

void workload_estimate(Outcome *outcome) {
  Arena *scratch = arena_new();
  for (int f = 0; f < outcome->unit->function_count; f++) {
    estimate_function(scratch, outcome, outcome->unit->functions[f]);
    arena_reset(scratch);
  }
  arena_free(scratch);
}
