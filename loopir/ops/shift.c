/* Shift (loop alignment): delay the next sibling just enough for Fusion. */
#include "loopir/analysis/legality.h"
#include "loopir/analysis/obstacle.h"
#include "loopir/ops/step.h"

static bool may_shift(const State *state) {
  const Tree *next = state_next_sibling(state);
  return next && tree_is_loop(next);
}

/* Raises `delay` until no pair of the dependence runs backward; false if none would do. */
static bool raise_delay(const Dependence *d, Bits live, const Affine *source, const Affine *target,
                        int64_t *delay) {
  if (dependence_signs(d, live & ~d->vertices, source, target).negative) return false;
  FOR_EACH_BIT (g, live & d->vertices) {
    int64_t weight = d->generators[g].weight,
            needed = (weight - 1 - generator_gap(&d->generators[g], source, target)) / weight;
    if (needed > *delay) *delay = needed;
  }
  return true;
}

static bool shift(Attempt *attempt, State *state) {
  if (!may_shift(state)) return step_refuse(attempt, state, "no loop comes right after this one");
  const Tree *loop = state_loop(state), *next = state_next_sibling(state);
  const Dependences *all = &state->nest->body->dependences;
  int64_t delay = 0;
  for (int i = 0; i < all->count; i++) {
    const Dependence *d = &all->items[i];
    if (d->commutes || !bits_has(loop->statements, d->source) || !bits_has(next->statements, d->target))
      continue;
    Bits live = dependence_live_at(d, state->nest, state->cursor);
    if (raise_delay(d, live, tree_row(loop, d->source), tree_row(next, d->target), &delay)) continue;
    obstacle_describe(attempt->arena, nest_region(state->nest), d,
                      "no fixed offset is enough: ", attempt->why);
    return false;
  }
  if (!delay) return step_refuse(attempt, state, "the loops can be fused as they are");
  Rows rows;
  Affine one = affine_constant(1);
  FOR_EACH_BIT (s, next->statements) rows.of[s] = row_add(attempt->arena, tree_row(next, s), delay, &one);
  Forest children = {0}, pair = forest_of(loop);
  forest_add_children(&children, next);
  forest_add(&pair, tree_new(attempt->arena, next, &rows, &children));
  return step_replace(attempt, state, 2, &pair);
}

const Operator OPERATOR_SHIFT = {"Shift",
                                 "offset the next sibling by the least amount that makes Fusion legal",
                                 .apply = shift, .may_apply = may_shift};
