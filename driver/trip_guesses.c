#include "driver/trip_guesses.h"

#include "ast/flow/library.h"
#include "ast/node.h"
#include "driver/settings.h"
#include "loopir/lift/likely.h"

#include <math.h>

enum { ELEMENTS = 1000000, MOST_NESTED_TRIPS = 1000, MOST_LEVELS = 64 };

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
static double counted_trips(const Region *place, const Node *loop) {
  const Node *test = loop->kids[loop->kind == NODE_FOR];
  test = test ? node_without_conversions(test) : NULL;
  if (loop->kind != NODE_FOR || !test || test->op < OP_LT || test->op > OP_NE) return OTHER_TRIPS;
  const Var *counter = node_without_conversions(test->kids[0])->var;
  const Node *first = counter ? first_value(loop->kids[0], counter) : NULL, *step = loop->kids[2];
  if (!counter || counter->type->kind != TYPE_INTEGER) return OTHER_TRIPS;
  if (!first || !step) return NAN;
  double length = likely_value(place, test->kids[1], NULL) - likely_value(place, first, NULL);
  length = fabs(length) + (test->op == OP_LE || test->op == OP_GE);
  if (step->kind != NODE_ASSIGN) return length;
  if (step->op != OP_ADD && step->op != OP_SUB) return log2(fmin(length, ELEMENTS) + 1);
  return ceil(length / fmax(1, fabs(likely_value(place, step->kids[1], NULL))));
}

/* Sets of loops are by depth, and have only those whose count is a guess. */
typedef struct {
  Arena *arena;
  Region place; /* all that likely_value asks of one */
  Trips *trips;
  Table moved_by;              /* for a variable, the loops that change it */
  int dimensions[MOST_LEVELS]; /* for each open loop, the most loops that move an address together with it */
  int depth, loops_seen, unknown_calls;
} Walk;

static Bits walk_node(Walk *walk, const Node *node);

static void set_movers(Walk *walk, const Var *variable, Bits loops) {
  table_put(walk->arena, &walk->moved_by, (uintptr_t)variable, COPY(walk->arena, Bits, &loops));
}

static void walk_loop(Walk *walk, const Node *loop) {
  Trips *trips = &walk->trips[loop->loop_number - 1];
  trips->count = counted_trips(&walk->place, loop);
  trips->is_guess = isnan(trips->count);
  int level = walk->depth, loops_before = ++walk->loops_seen, calls_before = walk->unknown_calls;
  const Node *test = loop->kind == NODE_FOR && loop->kids[1] ? node_without_conversions(loop->kids[1]) : NULL;
  const Var *counter = test && test->kid_count ? node_without_conversions(test->kids[0])->var : NULL;
  if (counter) set_movers(walk, counter, trips->is_guess ? bit(level) : 0);
  walk->dimensions[walk->depth++] = 0;
  walk_node(walk, loop->kids[loop->kid_count - 1]);
  int dimensions = walk->dimensions[--walk->depth];
  if (!trips->is_guess) return;
  if (!level && walk->loops_seen == loops_before && walk->unknown_calls == calls_before)
    trips->count = ELEMENTS;
  else
    trips->count = dimensions ? fmin(MOST_NESTED_TRIPS, round(pow(ELEMENTS, 1.0 / dimensions))) : OTHER_TRIPS;
}

/* Returns the loops that move its value, if that may be a part of an address. */
static Bits walk_node(Walk *walk, const Node *node) {
  if (!node) return 0;
  if (node->loop_number && walk->depth < MOST_LEVELS) {
    walk_loop(walk, node);
    return 0;
  }
  const Bits *known = node->kind == NODE_VAR ? table_get(&walk->moved_by, (uintptr_t)node->var) : NULL;
  Bits loops = known ? *known & bits_below(walk->depth) : 0;
  for (int k = 0; k < node->kid_count; k++) loops |= walk_node(walk, node->kids[k]);
  const Var *assigned = node->kind == NODE_DECLARE ? node->var : node_assigned_var(node);
  if (assigned) set_movers(walk, assigned, loops);
  bool is_call = node->kind == NODE_CALL;
  walk->unknown_calls +=
      is_call && !node->function->body && library_function(node->function).effect == LIBRARY_UNKNOWN;
  if (is_call || node->kind == NODE_INDEX || node->op == OP_DEREFERENCE)
    FOR_EACH_BIT (l, loops)
      if (walk->dimensions[l] < bits_count(loops)) walk->dimensions[l] = bits_count(loops);
  return node->type && node->type->kind != TYPE_FLOAT ? loops : 0;
}

const Trips *trips_guess(Arena *arena, const Outcome *outcome, const Function *function) {
  LiftOptions options = driver_lift_options(outcome->options);
  Walk walk = {arena, {outcome->unit, function, &options}, NEW_ARRAY(arena, Trips, function->loop_count)};
  for (int k = 0; k < function->loop_count; k++) walk.trips[k].count = 1;
  if (function->loop_count) walk_node(&walk, function->body);
  return walk.trips;
}
