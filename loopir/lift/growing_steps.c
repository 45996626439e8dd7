#include "loopir/lift/growing_steps.h"

#include "loopir/lift/places.h"
#include "loopir/lift/rows.h"

/* x * (x - 1) / 2 */
static const Node *triangular(Lifter *l, const Type *type, const Node *x) {
  x = spell_cast(l, type, x);
  const Node *less = node_binary(l->arena, OP_SUB, type, x, node_integer(l->arena, type, 1));
  return node_binary(l->arena, OP_DIV, type, node_binary(l->arena, OP_MUL, type, x, less),
                     node_integer(l->arena, type, 2));
}

/* That of the counter, less that of its first value; NULL unless the guard can keep both within an int. */
static const Poly *triangle_since_start(Lifter *l, const Loop *loop, Need **needs) {
  enum { LARGEST_SIDE = 46340 };
  const Type *plain = type_integer(4, true);
  const Poly *counter = poly_symbol(l->scratch, loop->counter), *first = loop->own->before.value.poly;
  const Poly *greatest = bound_of(l, counter, SIDE_HIGH, l->state.path, 0);
  if (!poly_is_invariant(first) || !poly_is_invariant(greatest) || !demand_at_least(l, counter, 0, needs) ||
      !demand_at_least(l, poly_linear(l->scratch, -1, greatest, LARGEST_SIDE), 0, needs))
    return NULL;
  int id = symbol_new(l, plain);
  Symbol *symbol = symbol_at(l, id);
  symbol->node = triangular(l, plain, node_var(l->arena, loop->own->variable->var));
  symbol->formula = triangular(l, type_integer(8, true), row_counter(l, 0));
  symbol->formula_counter = loop->counter;
  symbol->formula_operands[0] = symbol->formula_operands[1] = counter;
  symbol_bound(l, id, SIDE_LOW, poly_constant(l->scratch, 0), 1);
  symbol_bound(l, id, SIDE_HIGH, poly_linear(l->scratch, LARGEST_SIDE / 2, counter, 0), 1);
  int64_t start = poly_constant_term(first);
  const Poly *at_start = NULL;
  if (!poly_is_constant(first)) {
    /* The guard may evaluate this where the loop does not run. */
    const Node *modular = triangular(l, type_integer(8, false), express_wide(l, first));
    at_start = poly_symbol(l->scratch, symbol_derived(l, node_cast(l->arena, plain, modular), first));
  } else if (start >= 0 && start <= LARGEST_SIDE) {
    at_start = poly_constant(l->scratch, start * (start - 1) / 2);
  }
  return poly_add(l->scratch, poly_symbol(l->scratch, id), -1, at_start);
}

void enter_growing_steps(Lifter *l, Loop *loop) {
  if (!loop->own || !loop->is_affine || loop->exit || loop->node->kind == NODE_DO || l->unit->long_bytes < 8)
    return;
  const Poly *triangle = NULL, *counter = poly_symbol(l->scratch, loop->counter);
  Need *needs = loop->inside->needs;
  for (Induction *moved = loop->moved.items; moved < loop->moved.items + loop->moved.count; moved++) {
    const Poly *slope, *rest;
    if (moved->step || !moved->growth || !moved->before.value.poly ||
        knows_lesson(l, LESSON_IRREGULAR, variable_key(moved->variable)) ||
        !poly_split(l->scratch, moved->growth, loop->own->start, &slope, &rest) || !poly_is_constant(slope) ||
        !slope->count || !poly_is_invariant(rest))
      continue;
    if (!triangle && !(triangle = triangle_since_start(l, loop, &needs))) return;
    /* The sum of the counter's earlier values. Downward, that is of those above it, up to the first. */
    const Poly *passed = loop->is_downward ? poly_add(l->scratch, loop->iteration, -1, triangle) : triangle;
    Value value = moved->before.value;
    value.poly = poly_add(l->scratch, poly_add(l->scratch, value.poly, poly_constant_term(slope), passed), 1,
                          poly_multiply(l->scratch, rest, loop->iteration));
    moved->expected =
        poly_add(l->scratch, poly_add(l->scratch, value.poly, poly_constant_term(slope), counter), 1, rest);
    if (!moved->expected) continue;
    moved->proof = need_new(l, (Need){.kind = NEED_BOTH});
    value.node = NULL;
    value.is_wrapped = moved->is_wrapped;
    value.needs = need_both(l, need_both(l, value.needs, needs), moved->proof);
    Slot *slot = slot_set(l, moved->variable, value);
    slot->is_stale = moved->before.is_stale;
    slot->is_initial = moved->before.is_initial;
  }
}

void confirm_growing_steps(Lifter *l, const Loop *loop) {
  for (int m = 0; m < loop->moved.count; m++) {
    const Induction *moved = &loop->moved.items[m];
    if (!moved->expected) continue;
    const Slot *slot = slot_of(&l->state, moved->variable);
    const Value *before = &moved->before.value;
    if (!slot || slot->value.base != before->base || !values_share_row(&slot->value, before) ||
        !poly_equal(slot->value.poly, moved->expected) || (slot->value.is_wrapped && !moved->is_wrapped)) {
      learn_lesson(l, LESSON_IRREGULAR, variable_key(moved->variable));
      continue;
    }
    moved->proof->first = slot->value.needs;
    if (moved->proof->is_committed) commit_needs(l, slot->value.needs);
  }
}
