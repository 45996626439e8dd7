#include "loopir/analysis/exact.h"

#include "loopir/analysis/obstacle.h"
#include "loopir/analysis/order.h"
#include "loopir/analysis/turns.h"
#include "loopir/lift/operations.h"

enum { OPERATIONS_PER_DEPENDENCE = 400000 };

typedef struct {
  isl_ctx *context;
  const FlatNest *flat;
  const Plan *plan;
  Axes axes[MAX_STATEMENTS];
  isl_basic_map *orders[MAX_STATEMENTS];
} Checker;

/* Whether no pair has its `earlier` side at a greater value of the axis than its other side. */
static bool never_greater(isl_basic_set *pairs, int earlier, int later) {
  isl_basic_map *map = isl_basic_map_from_range(isl_basic_set_copy(pairs));
  map = isl_basic_map_order_gt(map, isl_dim_out, earlier, isl_dim_out, later);
  bool is_empty = isl_basic_map_is_empty(map) == isl_bool_true;
  isl_basic_map_free(map);
  return is_empty;
}

static bool never_differs(isl_basic_set *pairs, int a, int b) {
  return never_greater(pairs, a, b) && never_greater(pairs, b, a);
}

static isl_basic_set *equate(isl_basic_set *pairs, int a, int b) {
  return isl_basic_map_range(
      isl_basic_map_equate(isl_basic_map_from_range(pairs), isl_dim_out, a, isl_dim_out, b));
}

static bool is_shared_out(const Checker *c, int loop) {
  int parent = c->flat->loops[loop].parent;
  Threads threads = c->plan->loops[loop].threads;
  return (threads != THREADS_NONE && threads != THREADS_RELAY) ||
         (parent >= 0 && c->plan->loops[parent].collapses);
}

/* The loop whose iterations are lanes for both ends of the dependence, or -1. */
static int common_lanes(const Checker *c, const Dependence *d) {
  const LanePlan *source = &c->plan->lanes[d->source];
  if (!bits_has(source->statements, d->target)) return -1;
  return c->flat->places[d->source].loops[source->depth];
}

static bool is_reduced(const Checker *c, const Dependence *d, int loop, Bits statements) {
  Reductions reductions;
  if (!d->commutes || !find_reductions(c->flat, statements, c->flat->loops[loop].depth, &reductions))
    return false;
  for (int r = 0; r < reductions.count; r++)
    if (reductions.items[r].array == d->array) return true;
  return false;
}

static bool is_reduced_in_lanes(const Checker *c, const Dependence *d, int loop) {
  Reductions reductions;
  if (!find_lane_reductions(c->flat, c->plan->lanes[d->source].statements, c->flat->loops[loop].depth,
                            &reductions))
    return false;
  for (int r = 0; r < reductions.count; r++)
    if (reductions.items[r].array == d->array) return d->commutes || reductions.items[r].is_extreme;
  return false;
}

static bool holds_by_turns(const Checker *c, const Dependence *d, isl_basic_set *pairs, int loop, int at,
                           int shift) {
  Turns turns;
  const LoopPlan *plan = &c->plan->loops[loop];
  if (!loop_may_take_turns(c->flat, loop, &turns) || plan->collapses ||
      plan->threads != (turns.tail ? THREADS_CYCLIC : THREADS_BLOCKS))
    return false;
  for (int r = 0; r < turns.reductions.count; r++)
    if (turns.reductions.items[r].array == d->array) return d->commutes;
  if (turns_keep_order(&turns, d)) return d->commutes || never_greater(pairs, at, shift + at);
  return never_differs(pairs, at, shift + at);
}

/* Whether the pairs that reach this axis together are safe on it. `shift` leads to the target's axes. */
static bool axis_holds(const Checker *c, const Dependence *d, isl_basic_set *pairs, int at, int shift) {
  const Axes *axes = &c->axes[d->source];
  Axis axis = axes->items[at];
  const Tree *tree = c->flat->loops[axis.loop].tree;
  int lanes = common_lanes(c, d);
  if (axis.kind == AXIS_LOOP && c->plan->loops[axis.loop].takes_turns)
    return holds_by_turns(c, d, pairs, axis.loop, at, shift);
  if (axis.kind == AXIS_LOOP && is_shared_out(c, axis.loop))
    return is_reduced(c, d, axis.loop, tree->statements) || never_differs(pairs, at, shift + at);
  if (axis.kind == AXIS_LOOP && axis.loop == lanes && !tree->jam)
    return is_reduced_in_lanes(c, d, lanes) || never_differs(pairs, at, shift + at);
  /* Lanes of a jammed loop run outside the other points. */
  int lane_point = axis.kind == AXIS_POINT ? axes_find(axes, AXIS_POINT, lanes) : -1;
  if (lane_point >= at && !never_differs(pairs, lane_point, shift + lane_point)) return false;
  return d->commutes || never_greater(pairs, at, shift + at);
}

static int common_axes(const Checker *c, const Dependence *d) {
  const Axes *a = &c->axes[d->source], *b = &c->axes[d->target];
  if (c->flat->places[d->source].run == c->flat->places[d->target].run) return a->count;
  int count = 0;
  while (count < a->count && count < b->count && a->items[count].kind != AXIS_POINT &&
         a->items[count].kind == b->items[count].kind && a->items[count].loop == b->items[count].loop)
    count++;
  return count;
}

/* The axes of the source, and then those of the target. */
static isl_basic_set *pairs_of(const Checker *c, const Dependence *d) {
  operations_count(c->context, c->flat->region);
  isl_basic_map *relation = dependence_relation(c->context, c->flat->region, d);
  relation = isl_basic_map_apply_domain(relation, isl_basic_map_copy(c->orders[d->source]));
  relation = isl_basic_map_apply_range(relation, isl_basic_map_copy(c->orders[d->target]));
  return isl_basic_set_flatten(isl_basic_map_wrap(relation));
}

static bool dependence_holds(const Checker *c, const Dependence *d) {
  isl_basic_set *pairs = pairs_of(c, d);
  int shift = c->axes[d->source].count, common = common_axes(c, d);
  bool holds = true;
  for (int at = 0; holds && at < common; at++) {
    holds = axis_holds(c, d, pairs, at, shift);
    pairs = equate(pairs, at, shift + at);
  }
  if (holds && !d->commutes && c->flat->places[d->source].position >= c->flat->places[d->target].position)
    holds = isl_basic_set_is_empty(pairs) == isl_bool_true;
  isl_basic_set_free(pairs);
  return holds;
}

/* Whether an earlier dependence has shown it. One array may be reduced, or hold an extreme, and another not.
 */
static bool is_implied(const Region *region, const Dependences *all, int index) {
  const Dependence *d = &all->items[index];
  int array = all->items[d->twin].array;
  return d->twin != index && !d->commutes && (array == d->array || region->arrays[array].dimension_count);
}

static void checker_open(Checker *c, const FlatNest *flat, const Plan *plan) {
  *c = (Checker){sets_context_new(OPERATIONS_PER_DEPENDENCE), flat, plan};
  for (int s = 0; s < flat->region->statement_count; s++) {
    c->axes[s] = axes_of(flat, plan, s);
    c->orders[s] = order_of(c->context, flat, &c->axes[s], s);
  }
}

static void checker_close(Checker *c) {
  for (int s = 0; s < c->flat->region->statement_count; s++) isl_basic_map_free(c->orders[s]);
  operations_count_and_free(c->context, c->flat->region);
}

bool nest_check_exactly(Arena *arena, const Nest *nest, const Plan *plan, Refusal *why) {
  FlatNest *flat = flat_nest_new(arena, nest);
  const Region *region = flat->region;
  flat_trace(flat, nest->root->statements);
  Checker checker;
  checker_open(&checker, flat, plan);
  const Dependences *all = &nest->body->dependences;
  int held = 0;
  while (held < all->count &&
         (is_implied(region, all, held) || dependence_holds(&checker, &all->items[held])))
    held++;
  checker_close(&checker);
  if (held < all->count)
    obstacle_describe(arena, region, &all->items[held], "the new order could not be proved: ", why);
  return held == all->count;
}

static bool stays_in_share(const Checker *c, const Dependence *d, int loop) {
  isl_basic_set *pairs = pairs_of(c, d);
  int shift = c->axes[d->source].count, at = axes_find(&c->axes[d->source], AXIS_LOOP, loop);
  for (int outer = 0; outer < at; outer++) pairs = equate(pairs, outer, shift + outer);
  bool stays = never_differs(pairs, at + 1, shift + at + 1) &&
               (!c->plan->loops[loop + 1].collapses || never_differs(pairs, at + 2, shift + at + 2));
  isl_basic_set_free(pairs);
  return stays;
}

bool child_needs_no_barrier(Arena *arena, const Nest *nest, const Plan *plan, int loop) {
  const FlatNest *flat = flat_nest_new(arena, nest);
  Checker checker;
  checker_open(&checker, flat, plan);
  const Dependences *all = &flat->body->dependences;
  bool holds = true;
  for (const Dependence *d = all->items; holds && d < all->items + all->count; d++)
    holds = !dependence_within(d, flat->loops[loop].tree->statements) || stays_in_share(&checker, d, loop);
  checker_close(&checker);
  return holds;
}
