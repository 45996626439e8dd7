#include "loopir/analysis/turns.h"

#include "loopir/analysis/folding.h"
#include "loopir/tree.h"

bool turns_keep_order(const Turns *turns, const Dependence *d) {
  if (extremes_hold_array(&turns->extremes, d->array)) return true;
  return bits_has(turns->tail, d->target) && (!d->commutes || bits_has(turns->tail, d->source));
}

static bool is_carried(const FlatNest *flat, const LaidLoop *loop, int dependence) {
  return dependence_within(&flat->body->dependences.items[dependence], loop->tree->statements) &&
         bits_has(flat->courses[dependence].carried, loop->depth);
}

/* Whatever the turns do not keep in order must be a reduction, which no statement of the tail sees. */
static bool reduces_the_rest(const FlatNest *flat, const LaidLoop *loop, Turns *turns) {
  const Dependences *all = &flat->body->dependences;
  turns->reductions.count = 0;
  for (int i = 0; i < all->count; i++) {
    const Dependence *d = &all->items[i];
    if (is_carried(flat, loop, i) && !turns_keep_order(turns, d) &&
        ((array_users(flat->region, d->array) & turns->tail) ||
         !reductions_add(flat, loop->tree->statements, d, &turns->reductions)))
      return false;
  }
  return !reductions_have_table(&turns->reductions);
}

/* Whether one variable, declared outside the loop, holds the array's value throughout. */
static bool is_one_variable(const FlatNest *flat, const LaidLoop *loop, int array) {
  Bits users = array_users(flat->region, array) & loop->tree->statements;
  int index = body_lifetime(flat->body, bits_first(users), array);
  if (index < 0) return true;
  const Lifetime *lifetime = &flat->body->lifetimes.items[index];
  Housing housing = storage_of(flat, lifetime);
  return !(users & ~lifetime->users) && !housing.open && !housing.is_local &&
         (housing.home < 0 || flat->loops[housing.home].depth < loop->depth);
}

static Extremes shared_extremes(const FlatNest *flat, const LaidLoop *loop) {
  Extremes all = extremes_among(flat->body, loop->tree->statements), shared = {.count = 0};
  for (const Extreme *extreme = all.items; extreme < all.items + all.count; extreme++) {
    bool is_shared = true;
    for (int a = 0; a < extreme->array_count; a++)
      is_shared &= is_one_variable(flat, loop, extreme->arrays[a]);
    if (is_shared) shared.items[shared.count++] = *extreme;
  }
  return shared;
}

/* From the first child that waits for an earlier iteration. Statements side by side are written as one. */
static Bits tail_of(const FlatNest *flat, const LaidLoop *loop) {
  const Dependences *all = &flat->body->dependences;
  Bits waiting = 0, tail = 0;
  for (int i = 0; i < all->count; i++)
    if (!all->items[i].commutes && is_carried(flat, loop, i)) waiting |= bit(all->items[i].target);
  for (int c = loop->tree->child_count - 1; c >= 0 && (waiting & ~tail); c--) {
    const Tree *child = loop->tree->children[c];
    tail |= tree_is_loop(child) ? child->statements : flat->places[bits_first(child->statements)].run;
  }
  return tail;
}

static bool is_plain_and_serial(const FlatNest *flat, const LaidLoop *loop) {
  Bits statements = loop->tree->statements;
  /* A sum that traps must do so on the program's own thread. */
  return !flat->region->unit->modes.traps && loop->carries && !loop->tree->unroll && !loop->tree->packs &&
         statements_may_share(flat->region, statements) &&
         !(flat->places[bits_first(statements)].jams & bits_below(loop->depth + 1)) &&
         !loop_slides_buffer(flat, (int)(loop - flat->loops));
}

bool loop_may_relay(const FlatNest *flat, int earlier, int index) {
  const Tree *first = flat->loops[earlier].tree, *second = flat->loops[index].tree;
  if (!is_plain_and_serial(flat, &flat->loops[index]) || second->tile || first->tile) return false;
  const Dependences *all = &flat->body->dependences;
  for (const Dependence *d = all->items; d < all->items + all->count; d++)
    if (d->is_flow && bits_has(first->statements, d->source) && bits_has(second->statements, d->target) &&
        affine_equal(tree_row(first, d->source), tree_row(second, d->target)))
      return true;
  return false;
}

bool loop_may_take_turns(const FlatNest *flat, int index, Turns *turns) {
  const LaidLoop *loop = &flat->loops[index];
  Bits statements = loop->tree->statements;
  if (!is_plain_and_serial(flat, loop)) return false;
  turns->tail = 0;
  turns->extremes = shared_extremes(flat, loop);
  if (turns->extremes.count && reduces_the_rest(flat, loop, turns)) return true;
  turns->extremes.count = 0;
  turns->tail = tail_of(flat, loop);
  return turns->tail != statements && reduces_the_rest(flat, loop, turns);
}

static bool add_extreme(const FlatNest *flat, const LaidLoop *loop, int array, Reductions *reductions) {
  for (int r = 0; r < reductions->count; r++)
    if (reductions->items[r].array == array) return reductions->items[r].is_extreme;
  const Var *variable = flat->region->arrays[array].variable;
  if (!variable || variable->type->kind != TYPE_FLOAT || reductions->count == MAX_REDUCTIONS) return false;
  Extremes extremes = shared_extremes(flat, loop);
  for (const Extreme *extreme = extremes.items; extreme < extremes.items + extremes.count; extreme++) {
    if (extreme->arrays[0] != array || !extreme->takes_any_order) continue;
    reductions->items[reductions->count++] =
        (Reduction){array, UPDATE_MAX, variable, variable->type, .is_extreme = true};
    return true;
  }
  return false;
}

bool find_lane_reductions(const FlatNest *flat, Bits statements, int depth, Reductions *reductions) {
  const LaidLoop *loop = &flat->loops[flat->places[bits_first(statements)].loops[depth]];
  const Dependences *all = &flat->body->dependences;
  reductions->count = 0;
  for (int i = 0; i < all->count; i++) {
    const Dependence *d = &all->items[i];
    if (!dependence_within(d, statements) || !bits_has(flat->courses[i].carried, depth)) continue;
    if (d->commutes ? !reductions_add(flat, statements, d, reductions)
                    : !add_extreme(flat, loop, d->array, reductions))
      return false;
  }
  return true;
}
