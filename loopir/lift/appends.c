#include "loopir/lift/appends.h"

#include "loopir/lift/lifter.h"

void note_store(Lifter *l, Reference *store) {
  if (store && store->address.poly && !store->reads && !l->rehearsals)
    PUSH(l->scratch, l->changes, (Change){.store = store});
}

void note_step(Lifter *l, const Variable *variable, const Value *old, const Value *value) {
  if (l->rehearsals) return;
  bool counts = old && is_integer(variable->var->type) && variable->var->type->size >= 4 &&
                poly_equal(poly_linear(l->scratch, 1, old->poly, 1), value->poly);
  PUSH(l->scratch, l->changes, (Change){NULL, variable, counts ? old->poly : NULL, l->state.path});
}

void appends_open(Lifter *l, Loop *loop) {
  loop->first_change = l->changes.count;
  for (int m = 0; m < loop->moved.count; m++)
    loop->moved.items[m].at_start = slot_of(&l->state, loop->moved.items[m].variable)->value.poly;
}

static int64_t stride_of(const Reference *store, const Change *step) {
  bool varies = step->count && !poly_is_invariant(step->count);
  return varies ? poly_coefficient(store->address.poly, poly_newest(step->count)) : 0;
}

/* Where the list starts, if the store goes to the element that `step` counts and runs whenever that does. */
static const Poly *list_start(Lifter *l, const Loop *loop, const Change *store, const Change *step) {
  const Reference *reference = store->store;
  if (!reference || reference->address.row || !stride_of(reference, step)) return NULL;
  if (store < step ? path_common(reference->path, step->path) != reference->path
                   : reference->path != step->path)
    return NULL;
  const Poly *start = poly_add(l->scratch, reference->address.poly, -stride_of(reference, step), step->count);
  return start && poly_newest(start) < loop->counter ? start : NULL;
}

/* Whether each step of the variable comes with a store like `model`. */
static bool always_appends(Lifter *l, const Loop *loop, const Variable *variable, const Reference *model,
                           const Poly *start, int64_t stride) {
  const Change *first = l->changes.items + loop->first_change, *end = l->changes.items + l->changes.count;
  for (const Change *step = first; step < end; step++) {
    bool has_store = step->variable != variable;
    for (const Change *c = first; c < end && !has_store && spend_effort(l, 1); c++)
      has_store = c->store && c->store->address.base == model->address.base &&
                  c->store->size == model->size && stride_of(c->store, step) == stride &&
                  poly_equal(list_start(l, loop, c, step), start);
    if (!has_store) return false;
  }
  return true;
}

/* The elements from `from` to just before `to`, as a block that is filled on `path`. */
static void add_filled(Lifter *l, const Loop *loop, Reference *store, const Poly *start, int64_t stride,
                       const Value *from, const Poly *to, const Path *path) {
  Reference *block = COPY(l->scratch, Reference, store);
  block->sweep = symbol_new(l, NULL);
  symbol_bound(l, block->sweep, SIDE_HIGH,
               poly_linear(l->scratch, 1, poly_add(l->scratch, to, -1, from->poly), -1), 1);
  const Poly *index = poly_add(l->scratch, from->poly, 1, poly_symbol(l->scratch, block->sweep));
  block->address.poly = poly_add(l->scratch, start, stride, index);
  block->address.needs = need_both(l, block->address.needs, from->needs);
  block->path = path;
  block->filled_since = loop->outside;
  if (block->address.poly) store->filled = block;
}

static void find_lists(Lifter *l, const Loop *loop, const Induction *moved) {
  const Change *first = l->changes.items + loop->first_change, *end = l->changes.items + l->changes.count;
  const Change *step = first;
  while (step < end && step->variable != moved->variable) step++;
  const Value *before = &moved->before.value;
  for (const Change *c = first; step < end && step->count && c < end; c++) {
    const Poly *start = list_start(l, loop, c, step);
    int64_t stride = start ? stride_of(c->store, step) : 0;
    if (!start || !always_appends(l, loop, moved->variable, c->store, start, stride)) continue;
    add_filled(l, loop, c->store, start, stride, before, slot_of(&l->state, moved->variable)->value.poly,
               loop->outside);
    add_filled(l, loop, c->store, start, stride, before, moved->at_start, loop->inside);
  }
}

void appends_close(Lifter *l, const Loop *loop) {
  /* The cases of a switch share one path. */
  if (l->rehearsals || !loop->inside || node_contains(loop->node, NODE_SWITCH)) return;
  for (int m = 0; m < loop->moved.count; m++) {
    const Induction *moved = &loop->moved.items[m];
    if (!moved->step && !moved->before.value.is_wrapped &&
        !node_assigns(loop->condition, moved->variable->var))
      find_lists(l, loop, moved);
  }
}
