/* What is still known where two ways through the code meet. */
#include "loopir/lift/residues.h"

#include <stdlib.h>

typedef struct {
  const Poly *poly;
  const Path *path;
} Arm;

State state_copy(Lifter *l, const State *state) {
  State copy = *state;
  spend_effort(l, state->slot_count / 2);
  copy.slots = COPY_ARRAY(l->scratch, Slot, state->slots, state->slot_count);
  return copy;
}

static bool clause_append(Clause *clause, const Poly *constraint) {
  if (!constraint || clause->count == MAX_CLAUSE) return false;
  clause->items[clause->count++] = constraint;
  return true;
}

/* `poly` with the clamps in it at rest, which adds to `when`. */
static const Poly *unclamped(Lifter *l, const Poly *poly, Clause *when) {
  const Poly *result = poly;
  for (int t = 0; poly && t < poly->count && term_is_variant(&poly->terms[t]); t++) {
    int id = poly->terms[t].factors[0];
    const Symbol *symbol = symbol_at(l, id);
    if (!symbol->interior) continue;
    for (int c = 0; c < symbol->interior_when.count; c++)
      if (!clause_append(when, symbol->interior_when.items[c])) return NULL;
    result = poly_substitute(l->scratch, result, id, symbol->interior);
  }
  return result;
}

/* A clamp is at rest in the arm that follows the innermost counter, where the other arm does not. */
static void note_interior(Lifter *l, Symbol *symbol, const Poly *value, const Poly *other,
                          const Clause *taken) {
  Clause when = {0}, ignored = {0};
  value = unclamped(l, value, &when);
  other = unclamped(l, other, &ignored);
  if (!is_affine(l, value) || poly_is_invariant(value) || !other ||
      poly_mentions(other, poly_newest(value)) ||
      (symbol->interior && poly_newest(symbol->interior) > poly_newest(value)))
    return;
  for (int c = 0; c < taken->count; c++)
    if (!clause_append(&when, unclamped(l, taken->items[c], &when))) return;
  symbol->interior = value;
  symbol->interior_when = when;
}

static void describe_extremum(Lifter *l, int id, const Poly *a, const Poly *b, bool is_maximum) {
  Symbol *symbol = symbol_at(l, id);
  if (symbol->operands[0] || poly_newest(a) >= id || poly_newest(b) >= id) return;
  symbol->operands[0] = a;
  symbol->operands[1] = b;
  symbol->is_maximum = is_maximum;
  for (int k = 0; k < 2; k++) {
    const Poly *own = symbol->operands[k], *other = symbol->operands[!k];
    symbol_bound(l, id, is_maximum ? SIDE_LOW : SIDE_HIGH, own, 1);
    const Poly *wins =
        is_maximum ? poly_add(l->scratch, own, -1, other) : poly_add(l->scratch, other, -1, own);
    note_interior(l, symbol, own, other, &(Clause){{wins}, 1});
  }
}

/* 1 if choosing `a` where `comparison >= 0`, and else `b`, takes the greater; -1 if the lesser; else 0. */
static int extremum_sign(Lifter *l, const Poly *a, const Poly *b, const Poly *comparison) {
  for (int sign = -1; sign <= 1; sign += 2) {
    const Poly *gap = poly_linear(l->scratch, sign, poly_add(l->scratch, a, -1, b), 0);
    const Poly *excess = poly_add(l->scratch, gap, -1, comparison);
    if (poly_is_constant(excess) && (poly_constant_term(excess) == 0 || poly_constant_term(excess) == 1))
      return sign;
  }
  return 0;
}

/* One symbol for each pair of operands, since a macro repeats its arguments. */
static int extremum_symbol(Lifter *l, const Poly *a, const Poly *b, bool is_maximum, const Type *type) {
  if (poly_is_invariant(a) && poly_is_invariant(b)) {
    const Node *x = express_wide(l, a), *y = express_wide(l, b);
    const Node *test = node_binary(l->arena, is_maximum ? OP_GT : OP_LT, type_integer(4, true), x, y);
    const Node *choice = node_new(l->arena, NODE_CONDITIONAL, x->type, (const Node *[]){test, x, y}, 3);
    const Poly *parts = poly_add(l->scratch, poly_linear(l->scratch, 1009, a, 0), 1, b);
    if (parts) return symbol_derived(l, node_cast(l->arena, type, choice), parts);
  }
  uint64_t key = hash_mix(hash_mix(poly_hash(a), poly_hash(b)), is_maximum);
  const int *known = table_get(&l->interned, key);
  if (known && poly_equal(symbol_at(l, *known)->operands[0], a) &&
      poly_equal(symbol_at(l, *known)->operands[1], b))
    return *known;
  int id = symbol_new(l, type);
  if (!known) table_put(l->scratch, &l->interned, key, COPY(l->scratch, int, &id));
  return id;
}

static void try_bound(Lifter *l, int id, Side side, const Poly *candidate, const Arm arms[2]) {
  int sign = side == SIDE_LOW ? 1 : -1;
  for (int k = 0; k < 2; k++) {
    const Poly *room = poly_linear(l->scratch, sign, poly_add(l->scratch, arms[k].poly, -1, candidate), 0);
    if (!proves(l, room, arms[k].path)) return;
  }
  symbol_bound(l, id, side, candidate, 1);
}

/* Whether the guard can compute it in 64 bits without a test. */
static bool is_small_sum(const Lifter *l, const Poly *poly) {
  for (int t = 0; poly && t < poly->count; t++) {
    const Term *term = &poly->terms[t];
    if (term->degree > 1 || llabs(term->coefficient) > MAX_COEFFICIENT ||
        (term->degree && (term_is_variant(term) || symbol_at(l, term->factors[0])->type->size > 4)))
      return false;
  }
  return poly != NULL;
}

/* Where neither arm's bound holds for the other, the guard takes the outer one of the two. */
static void bound_by_extremum(Lifter *l, int id, Side side, const Arm arms[2]) {
  const Poly *a = bound_of(l, arms[0].poly, side, arms[0].path, 0);
  const Poly *b = bound_of(l, arms[1].poly, side, arms[1].path, 0);
  if (!is_small_sum(l, a) || !is_small_sum(l, b) || l->unit->long_bytes < 8) return;
  int outer = extremum_symbol(l, a, b, side == SIDE_HIGH, type_integer(8, true));
  if (outer < FIRST_VARIANT) symbol_bound(l, id, side, poly_symbol(l->scratch, outer), 1);
}

static void bound_by_arms(Lifter *l, int id, const Arm arms[2]) {
  for (Side side = SIDE_LOW; side <= SIDE_HIGH; side++) {
    for (int k = 0; k < 2; k++) {
      try_bound(l, id, side, arms[k].poly, arms);
      try_bound(l, id, side, bound_of(l, arms[k].poly, side, arms[k].path, MAX_COUNTERS), arms);
    }
    for (int k = 0; k < 2 && !symbol_at(l, id)->bound_count[side]; k++) {
      try_bound(l, id, side, poly_linear(l->scratch, 1, arms[k].poly, side == SIDE_LOW ? -1 : 1), arms);
      try_bound(l, id, side, bound_of(l, arms[k].poly, side, arms[k].path, 0), arms);
    }
    if (!symbol_at(l, id)->bound_count[side]) bound_by_extremum(l, id, side, arms);
  }
}

static void interior_by_arms(Lifter *l, int id, const Arm arms[2]) {
  const Path *common = path_common(arms[0].path, arms[1].path);
  for (int k = 0; k < 2; k++) {
    Clause taken = {0};
    bool is_understood = true;
    for (const Path *path = arms[k].path; path != common; path = path->parent)
      is_understood &= clause_append(&taken, path->constraint);
    if (is_understood && taken.count) note_interior(l, symbol_at(l, id), arms[k].poly, arms[!k].poly, &taken);
  }
}

static Value settle_on(Lifter *l, Value value, const Path *path, const Type *type) {
  const Path *current = l->state.path;
  l->state.path = path;
  value = settle_value(l, value, type);
  l->state.path = current;
  return value;
}

static Value join_integers(Lifter *l, Value a, const Path *on_a, Value b, const Path *on_b, const Type *type,
                           const Test *test) {
  a = settle_on(l, a, on_a, type);
  b = settle_on(l, b, on_b, type);
  Value result = {.needs = need_both(l, a.needs, b.needs)};
  int sign = test && test->comparison ? extremum_sign(l, a.poly, b.poly, test->comparison) : 0;
  if (sign) {
    int id = extremum_symbol(l, a.poly, b.poly, sign > 0, type);
    describe_extremum(l, id, a.poly, b.poly, sign > 0);
    result.poly = poly_symbol(l->scratch, id);
    result.needs = need_both(l, result.needs, test->value.needs);
    if (id < FIRST_VARIANT) return result;
  }
  if (l->rehearsals) return sign ? result : value_unknown(l, type);
  if (!sign && test && poly_is_invariant(a.poly) &&
      (result.poly = choose_by_parity(l, a.poly, b.poly, test, path_common(on_a, on_b)))) {
    result.needs = need_both(l, result.needs, need_both(l, on_a->needs, on_b->needs));
    return result;
  }
  /* The other bounds hold only on this path, so they go to a symbol that no other place shares. */
  int id = symbol_new(l, type);
  const Arm arms[2] = {{a.poly, on_a}, {b.poly, on_b}};
  if (sign) {
    if (l->is_in_header) return result;
    describe_extremum(l, id, a.poly, b.poly, sign > 0);
  }
  bound_by_arms(l, id, arms);
  if (!sign) interior_by_arms(l, id, arms);
  result.poly = poly_symbol(l->scratch, id);
  result.needs = need_both(l, result.needs, need_both(l, on_a->needs, on_b->needs));
  return result;
}

Value value_join(Lifter *l, Value a, const Path *on_a, Value b, const Path *on_b, const Type *type,
                 const Test *test) {
  if (a.base != b.base || !values_share_row(&a, &b)) return (Value){0};
  if (!a.poly || !b.poly) return value_unknown(l, type);
  if (is_integer(type) && !poly_equal(a.poly, b.poly)) return join_integers(l, a, on_a, b, on_b, type, test);
  if (!poly_equal(a.poly, b.poly)) {
    a.poly = poly_symbol(l->scratch, symbol_new(l, NULL));
    a.is_loose = true;
  }
  if (a.node != b.node) a.node = NULL;
  a.needs = need_both(l, a.needs, b.needs);
  a.is_wrapped |= b.is_wrapped;
  a.is_loose |= b.is_loose;
  a.is_in_row |= b.is_in_row;
  return a;
}

State state_join(Lifter *l, State a, State b, const Test *test) {
  if (!a.is_reachable) return b;
  if (!b.is_reachable) return a;
  for (int s = 0; s < a.slot_count; s++) {
    Slot *slot = &a.slots[s];
    const Slot *other = slot->variable ? slot_of(&b, slot->variable) : NULL;
    if (!other) {
      slot->variable = NULL;
    } else if (slot->stamp != other->stamp) {
      slot->value = value_join(l, slot->value, a.path, other->value, b.path, slot->variable->var->type, test);
      slot->is_stale |= other->is_stale;
      slot->is_initial |= other->is_initial;
      slot->stamp = ++l->clock;
      slot->spelling = NULL;
    }
  }
  a.path = path_with(l, path_common(a.path, b.path), NULL, NULL);
  return a;
}
