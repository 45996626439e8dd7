#include "driver/workload.h"

#include "ast/flow/library.h"
#include "ast/node.h"
#include "driver/settings.h"
#include "loopir/lift/likely.h"

#include <math.h>
#include <string.h>

/* Trip counts that nothing tells. The first two are those of the model, for the loops that do the work; the
   last is for those that only repeat it, or that run until something happens. */
enum { LONE_TRIPS = 4000000, NESTED_TRIPS = 1000, OTHER_TRIPS = 32, WORKING_LEVELS = 3 };
enum { CALL_CYCLES = 20, NODES_PER_CYCLE = 4 };

typedef struct {
  Arena *arena;
  const FunctionOutcome *outcome; /* or NULL */
  Region place;                   /* all that likely_value asks of one */
  Workload result;
} Walk;

/* How often a node runs, and the same with modest guesses, since those multiply along a chain of calls. */
typedef struct {
  double count, call_count;
  int depth;
} Frequency;

static int height_of(const Node *node) {
  int height = 0;
  for (int k = 0; node && k < node->kid_count; k++) {
    int inside = height_of(node->kids[k]);
    if (inside > height) height = inside;
  }
  return height + (node && node->loop_number);
}

static bool find_unknown_call(const Node *node, void *found) {
  *(bool *)found |= node->kind == NODE_CALL && !node->function->body &&
                    library_function(node->function).effect == LIBRARY_UNKNOWN;
  return true;
}

static double guessed_trips(const Node *loop, int depth) {
  int height = height_of(loop);
  bool calls = false;
  node_visit(loop, find_unknown_call, &calls);
  if (height > WORKING_LEVELS) return OTHER_TRIPS;
  return height == 1 && !depth && !calls ? LONE_TRIPS : NESTED_TRIPS;
}

static const Node *first_value(const Node *node, const Var *counter) {
  if (!node) return NULL;
  if (node->kind == NODE_DECLARE && node->var == counter) return node->kids[0];
  if (node->kind == NODE_ASSIGN && node->op == OP_NONE && node_assigned_var(node) == counter)
    return node->kids[1];
  const Node *value = NULL;
  for (int k = 0; !value && k < node->kid_count; k++) value = first_value(node->kids[k], counter);
  return value;
}

/* Of `for (i = first; i < bound; i += step)` and its kin. NAN for such a loop whose sizes nothing tells. */
static double counted_trips(const Walk *walk, const Node *loop) {
  const Node *test = loop->kids[loop->kind == NODE_FOR];
  test = test ? node_without_conversions(test) : NULL;
  if (loop->kind != NODE_FOR || !test || test->op < OP_LT || test->op > OP_NE) return OTHER_TRIPS;
  const Var *counter = node_without_conversions(test->kids[0])->var;
  const Node *first = counter ? first_value(loop->kids[0], counter) : NULL, *step = loop->kids[2];
  if (!counter || counter->type->kind != TYPE_INTEGER) return OTHER_TRIPS;
  if (!first || !step) return NAN;
  double length = likely_value(&walk->place, test->kids[1], NULL) - likely_value(&walk->place, first, NULL);
  length = fabs(length) + (test->op == OP_LE || test->op == OP_GE);
  if (step->kind != NODE_ASSIGN) return length;
  if (step->op != OP_ADD && step->op != OP_SUB) return log2(fmin(length, LONE_TRIPS) + 1);
  return ceil(length / fmax(1, fabs(likely_value(&walk->place, step->kids[1], NULL))));
}

static double walk_node(Walk *walk, const Node *node, Frequency frequency) {
  if (!node) return 0;
  if (node->loop_number) {
    double trips = counted_trips(walk, node);
    frequency.count *= isnan(trips) ? guessed_trips(node, frequency.depth) : trips;
    frequency.call_count *= isnan(trips) ? OTHER_TRIPS : trips;
    frequency.depth++;
  }
  if (node->kind == NODE_CALL && !node->function->is_from_system)
    PUSH(walk->arena, walk->result.calls, (CallEstimate){node->function, frequency.call_count});
  double cycles = frequency.count * (node->kind == NODE_CALL ? CALL_CYCLES : 1.0 / NODES_PER_CYCLE);
  for (int k = 0; k < node->kid_count; k++) cycles += walk_node(walk, node->kids[k], frequency);
  if (node->loop_number) walk->result.cycles[node->loop_number - 1] = cycles;
  return cycles;
}

/* How often the loops around this one run it. */
static double entries_of(const Walk *walk, int number) {
  const LoopOutcome *loops = walk->outcome->loops.items;
  double entries = 1;
  for (number = loops[number - 1].parent; number; number = loops[number - 1].parent) {
    const Node *loop = loops[number - 1].node;
    double trips = loop->loop_number ? counted_trips(walk, loop) : 1;
    entries *= isnan(trips) ? OTHER_TRIPS : trips;
  }
  return entries;
}

/* The model knows better, so its figure is shared out among the region's loops, and passed on outward. */
static void take_from_model(Walk *walk, const RegionOutcome *region) {
  const LoopOutcome *loops = walk->outcome->loops.items;
  double *cycles = walk->result.cycles, guessed = 0;
  int first = region->loops.first, last = region->loops.last;
  while (last < walk->outcome->loops.count && loops[last].depth > loops[first - 1].depth) last++;
  for (int k = first - 1; k < last; k++) guessed += loops[k].depth == loops[first - 1].depth ? cycles[k] : 0;
  bool is_modelled = guessed > 0 && region->serial_cost > 0 && !strcmp(region->cost_unit, "cycles");
  double better = is_modelled ? region->serial_cost * entries_of(walk, first) : guessed;
  walk->result.region_cycles[first - 1] = better;
  if (!is_modelled) return;
  for (int k = first - 1; k < last; k++) cycles[k] *= better / guessed;
  for (int outer = loops[first - 1].parent; outer; outer = loops[outer - 1].parent)
    cycles[outer - 1] = better + fmax(0, cycles[outer - 1] - guessed);
}

Workload workload_of(Arena *arena, const Outcome *outcome, const Function *function) {
  LiftOptions options = driver_lift_options(outcome->options);
  Walk walk = {arena,
               NULL,
               {outcome->unit, function, &options},
               .result = {NEW_ARRAY(arena, double, function->loop_count),
                          NEW_ARRAY(arena, double, function->loop_count)}};
  for (int f = 0; f < outcome->functions.count; f++)
    if (outcome->functions.items[f].function == function) walk.outcome = &outcome->functions.items[f];
  walk_node(&walk, function->body, (Frequency){1, 1});
  for (int r = 0; walk.outcome && r < walk.outcome->regions.count; r++)
    take_from_model(&walk, &walk.outcome->regions.items[r]);
  return walk.result;
}
