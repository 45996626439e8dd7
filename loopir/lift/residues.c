#include "loopir/lift/residues.h"

#include <stdlib.h>

enum { LARGEST_MODULUS = 16 };

void note_residue(Lifter *l, int id, Value dividend, const Poly *modulus, bool may_be_negative) {
  int64_t m = poly_is_constant(modulus) ? poly_constant_term(modulus) : 0;
  /* A power of two divides the range in which the dividend may have wrapped. */
  if (m < 2 || m > LARGEST_MODULUS || !is_affine(l, dividend.poly) || (dividend.is_wrapped && (m & (m - 1))))
    return;
  Residue residue = {dividend.poly, m, may_be_negative, dividend.needs};
  symbol_at(l, id)->residue = COPY(l->scratch, Residue, &residue);
}

/* What keeps it between zero and its modulus; false if no guard can. */
static bool trust_residue(Lifter *l, const Residue *residue, Need **needs) {
  *needs = need_both(l, *needs, residue->needs);
  return !residue->may_be_negative || demand_at_least(l, residue->dividend, 0, needs);
}

void find_phase(Lifter *l, Loop *loop) {
  for (int m = 0; m < loop->moved.count && !l->rehearsals; m++) {
    Induction *moved = &loop->moved.items[m];
    Value *before = &moved->before.value;
    if (!poly_is_constant(moved->step) || !before->poly || poly_is_invariant(before->poly) ||
        !node_mentions(loop->condition, moved->variable->var))
      continue;
    int id = poly_newest(before->poly);
    for (int t = 0; t < before->poly->count && term_is_variant(&before->poly->terms[t]); t++)
      if (symbol_at(l, before->poly->terms[t].factors[0])->residue) id = before->poly->terms[t].factors[0];
    const Residue *residue = symbol_at(l, id)->residue;
    int64_t step = poly_constant_term(moved->step), factor = poly_coefficient(before->poly, id);
    Need *needs = before->needs;
    if (!residue || !factor || llabs(step) != llabs(factor) * residue->modulus ||
        !trust_residue(l, residue, &needs))
      continue;
    /* The remainder is the dividend less the modulus times a quotient, which the counter then absorbs. */
    int quotient = symbol_new(l, NULL);
    symbol_bound(l, quotient, SIDE_LOW, poly_linear(l->scratch, 1, residue->dividend, 1 - residue->modulus),
                 residue->modulus);
    symbol_bound(l, quotient, SIDE_HIGH, residue->dividend, residue->modulus);
    const Poly *whole = poly_symbol(l->scratch, quotient);
    const Poly *start = poly_substitute(l->scratch, before->poly, id,
                                        poly_add(l->scratch, residue->dividend, -residue->modulus, whole));
    if (!start) continue;
    int sign = (factor > 0) == (step > 0) ? 1 : -1;
    loop->phase = (Phase){poly_linear(l->scratch, sign, whole, 0),
                          poly_linear(l->scratch, sign, residue->dividend, 0), residue->modulus};
    before->poly = start;
    before->needs = needs;
    return;
  }
}

const Poly *phase_start(Lifter *l, const Loop *loop) {
  const Phase *phase = &loop->phase;
  if (!phase->offset) return loop->iteration;
  /* t + q >= 0 if m * t + e >= 0, and t - q >= 0 if m * t - e + m - 1 >= 0, where q = floor(e / m). */
  bool is_subtracted = poly_coefficient(phase->offset, poly_newest(phase->offset)) < 0;
  const Poly *scaled = poly_linear(l->scratch, phase->modulus, poly_symbol(l->scratch, loop->counter),
                                   is_subtracted ? phase->modulus - 1 : 0);
  return poly_add(l->scratch, scaled, 1, phase->skew);
}

/* The statements of a body that all hang on one test. */
typedef struct {
  const Node *condition, *statements;
  bool runs_if; /* the value of the condition for which they run */
} Gate;

static const Node *only_statement(const Node *node) {
  while (node->kind == NODE_BLOCK && node->kid_count == 1) node = node->kids[0];
  return node;
}

static Gate gate_of(Lifter *l, const Node *body) {
  body = only_statement(body);
  const Node *first = body->kind == NODE_BLOCK && body->kid_count ? body->kids[0] : body;
  if (first->kind != NODE_IF || first->kids[2] || first->has_user_omp || node_has_effects(first->kids[0]))
    return (Gate){0};
  if (first == body) return (Gate){first->kids[0], first->kids[1], true};
  if (only_statement(first->kids[1])->kind != NODE_CONTINUE) return (Gate){0};
  Node *rest = node_new(l->arena, NODE_BLOCK, NULL, body->kids + 1, body->kid_count - 1);
  rest->where = (Span){body->kids[1]->where.begin, body->where.end};
  return (Gate){first->kids[0], rest, false};
}

static bool takes_remainder(const Node *node) { return node->op == OP_REM || node->op == OP_AND; }

static const Poly *equated_to_zero(Lifter *l, const Cases *cases) {
  const Clause *clause = &cases->items[0];
  if (!cases->is_exact || cases->count != 1 || clause->count != 2) return NULL;
  const Poly *sum = poly_add(l->scratch, clause->items[0], 1, clause->items[1]);
  return sum && !sum->count ? clause->items[0] : NULL;
}

/* An affine form that is a multiple of `*modulus` just where `difference` is zero, or NULL. It mentions
   `counter`, unless that is NO_SYMBOL. */
static const Poly *as_congruence(Lifter *l, const Poly *difference, int counter, int64_t *modulus,
                                 Need **needs) {
  for (int t = 0; t < difference->count && term_is_variant(&difference->terms[t]); t++) {
    int id = difference->terms[t].factors[0];
    const Residue *own = symbol_at(l, id)->residue;
    int64_t sign = poly_coefficient(difference, id);
    if (!own || llabs(sign) != 1 || (counter != NO_SYMBOL && !poly_mentions(own->dividend, counter)))
      continue;
    const Poly *colour = poly_add(l->scratch, poly_symbol(l->scratch, id), -sign, difference);
    const Residue *other =
        poly_as_symbol(colour) == NO_SYMBOL ? NULL : symbol_at(l, poly_as_symbol(colour))->residue;
    bool is_in_range =
        other ? other->modulus == own->modulus && trust_residue(l, other, needs)
              : is_affine(l, colour) && !poly_mentions(colour, counter) &&
                    demand_at_least(l, colour, 0, needs) &&
                    demand_at_least(l, poly_linear(l->scratch, -1, colour, own->modulus - 1), 0, needs);
    if (!is_in_range || !trust_residue(l, own, needs)) return NULL;
    *modulus = own->modulus;
    return poly_add(l->scratch, own->dividend, -1, other ? other->dividend : colour);
  }
  return NULL;
}

const Poly *choose_by_parity(Lifter *l, const Poly *a, const Poly *b, const Test *test, const Path *path) {
  const Poly *gap = poly_add(l->scratch, a, -1, b), *difference = equated_to_zero(l, &test->yes);
  bool is_a_if_zero = difference != NULL;
  if (!difference) difference = equated_to_zero(l, &test->no);
  if (!difference || !poly_is_constant(gap) || llabs(poly_constant_term(gap)) != 1) return NULL;
  const Path *current = l->state.path;
  l->state.path = path;
  Value multiple = {.needs = test->value.needs};
  int64_t modulus = 0;
  multiple.poly = as_congruence(l, difference, NO_SYMBOL, &modulus, &multiple.needs);
  l->state.path = current;
  if (!multiple.poly || modulus != 2) return NULL;
  bool is_a_lesser = poly_constant_term(gap) < 0;
  multiple.poly = poly_linear(l->scratch, 1, multiple.poly, is_a_lesser != is_a_if_zero);
  int id = symbol_new(l, type_integer(4, true));
  symbol_bound(l, id, SIDE_LOW, poly_constant(l->scratch, 0), 1);
  symbol_bound(l, id, SIDE_HIGH, poly_constant(l->scratch, 1), 1);
  note_residue(l, id, multiple, poly_constant(l->scratch, 2), false);
  return poly_add(l->scratch, is_a_lesser ? a : b, 1, poly_symbol(l->scratch, id));
}

/* `path` from `outside` on, with a value in place of the counter. */
static const Path *path_at(Lifter *l, const Path *path, const Path *outside, int counter, const Poly *value) {
  if (path == outside) return path;
  Path *copy = COPY(l->scratch, Path, path);
  copy->parent = path_at(l, path->parent, outside, counter, value);
  if (!path->constraint) return copy;
  copy->constraint = poly_tighten(l->scratch, poly_substitute(l->scratch, path->constraint, counter, value));
  if (!is_affine(l, copy->constraint) && !path->is_implied)
    give_up(l, REASON_LIMIT, NULL, "a bound of the nest has too large a coefficient");
  return copy;
}

const Node *enter_colour(Lifter *l, Loop *loop) {
  Gate gate = gate_of(l, loop->body);
  if (!gate.condition || !has_node(gate.condition, takes_remainder) || !loop->own || loop->is_downward ||
      knows_lesson(l, LESSON_ALL_COLOURS, (uintptr_t)parsed_node(loop->node)))
    return NULL;
  State before = state_copy(l, &l->state);
  l->stays_on_thread = false;
  Test test = evaluate_test(l, gate.condition);
  l->state = before;
  const Poly *difference = equated_to_zero(l, gate.runs_if ? &test.yes : &test.no);
  bool is_opposite = !difference;
  if (is_opposite) difference = equated_to_zero(l, gate.runs_if ? &test.no : &test.yes);
  int64_t modulus = 0;
  Need *needs = test.value.needs;
  const Poly *multiple = difference ? as_congruence(l, difference, loop->counter, &modulus, &needs) : NULL;
  int64_t sign = multiple ? poly_coefficient(multiple, loop->counter) : 0;
  if (llabs(sign) != 1 || (is_opposite && modulus != 2) || l->stays_on_thread) return NULL;

  const Poly *skew = poly_add(l->scratch, poly_symbol(l->scratch, loop->counter), -sign, multiple);
  int counter = symbol_new(l, NULL);
  Symbol *symbol = symbol_at(l, counter);
  symbol->depth = symbol_at(l, loop->counter)->depth;
  symbol->skew = skew;
  symbol->skew_step = modulus;
  const Poly *value = poly_add(l->scratch, poly_linear(l->scratch, 1, skew, is_opposite), modulus,
                               poly_symbol(l->scratch, counter));
  for (Slot *slot = l->state.slots; slot < l->state.slots + l->state.slot_count; slot++)
    if (slot->variable && poly_mentions(slot->value.poly, loop->counter))
      slot->value.poly = poly_substitute(l->scratch, slot->value.poly, loop->counter, value);
  l->state.path =
      path_implying(l, path_at(l, loop->inside, loop->outside, loop->counter, value), NULL, needs);
  loop->inside = l->state.path;
  loop->iteration = poly_substitute(l->scratch, loop->iteration, loop->counter, value);
  loop->counter = counter;
  loop->own = NULL;
  return gate.statements;
}
