#include "loopir/lift/termination.h"

#include "loopir/lift/induction.h"
#include "loopir/lift/residues.h"

/* Tests the condition after `iterations`, and leaves the state as it was. */
static Test test_after(Lifter *l, const Loop *loop, const Poly *iterations) {
  State saved = state_copy(l, &l->state);
  bool was_in_header = l->is_in_header;
  l->is_in_header = true;
  set_iteration(l, loop, iterations, true);
  Test test = evaluate_test(l, loop->condition);
  l->is_in_header = was_in_header;
  l->state = saved;
  return test;
}

/* A constant that multiplies a counter in a bound is needed by value. */
static void pin_constant_factors(Lifter *l, const Poly *poly) {
  for (const Term *term = poly->terms; term < poly->terms + poly->count && term_is_variant(term); term++) {
    int64_t value;
    if (symbol_at(l, term->factors[0])->depth < 0) continue;
    for (int f = 1; f < term->degree; f++) {
      const Node *node = symbol_at(l, term->factors[f])->node;
      if (!node || !constant_value(node, &value) || knows_lesson(l, LESSON_PINNED, node_hash(node))) continue;
      learn_lesson(l, LESSON_PINNED, node_hash(node));
      /* The rest of this walk would mix the name with the value. */
      give_up(l, REASON_LIMIT, node, "the nest depends on too many constants");
    }
  }
}

/* `difference != 0` as an inequality, which is right if the difference starts on the proper side of zero. */
static const Poly *approach(Lifter *l, const Loop *loop, const Poly *difference) {
  int64_t slope = poly_coefficient(difference, loop->counter) * (loop->is_downward ? -1 : 1);
  return poly_linear(l->scratch, 1, poly_divide(l->scratch, difference, -slope), -1);
}

/* `rest - step * counter >= 0`, with a step that is known only at run time, as a limit on the counter. */
static const Poly *limit_by_quotient(Lifter *l, Loop *loop, const Poly *slope, const Poly *rest) {
  const Poly *step = poly_linear(l->scratch, -1, slope, 0);
  const Poly *parts = poly_add(l->scratch, poly_linear(l->scratch, 1009, step, 0), 1, rest);
  if (loop->own || loop->varying_step || !poly_is_invariant(step) || !poly_is_invariant(rest) || !parts)
    return NULL;
  const Node *dividend = express_wide(l, rest), *divisor = express_wide(l, step);
  const Type *wide = dividend->type, *truth = type_integer(4, true);
  const Node *zero = node_integer(l->arena, truth, 0);
  const Node *arms[] = {
      node_binary(l->arena, OP_LOGICAL_AND, truth, node_binary(l->arena, OP_GT, truth, divisor, zero),
                  node_binary(l->arena, OP_GE, truth, dividend, zero)),
      node_binary(l->arena, OP_DIV, wide, dividend, divisor), node_integer(l->arena, wide, -1)};
  loop->varying_step = step;
  loop->varying_room = rest;
  int last = symbol_derived(l, node_new(l->arena, NODE_CONDITIONAL, wide, arms, 3), parts);
  return poly_add(l->scratch, poly_symbol(l->scratch, last), -1, loop->iteration);
}

/* Fills `limits` with constraints that hold for the iterations that run, and for no later one. */
static bool find_limits(Lifter *l, Loop *loop, const Test *test, Clause *limits) {
  Clause parts = {0};
  if (test->difference) {
    if (!clause_add_convex(l, &parts, approach(l, loop, test->difference))) return false;
  } else {
    if (!test->yes.is_exact || test->yes.count != 1) return false;
    for (int c = 0; c < test->yes.items[0].count; c++)
      if (!clause_add_convex(l, &parts, test->yes.items[0].items[c])) return false;
  }
  bool ends = false;
  for (int c = 0; c < parts.count; c++) {
    const Poly *part = parts.items[c], *slope, *rest;
    if (!poly_split(l->scratch, part, loop->counter, &slope, &rest)) return false;
    pin_constant_factors(l, part);
    if (poly_newest(rest) > loop->counter) return false;
    if (!poly_is_constant(slope)) {
      if (test->difference) return false;
      part = limit_by_quotient(l, loop, slope, rest);
      slope = poly_constant(l->scratch, -1);
    }
    int64_t growth = poly_constant_term(slope) * (loop->is_downward ? -1 : 1);
    ends |= growth < 0;
    /* One that only gets easier decides at the start. */
    if (growth > 0)
      part =
          poly_substitute(l->scratch, part, loop->counter, counter_at(l, loop, poly_constant(l->scratch, 0)));
    if (!clause_add_convex(l, limits, part)) return false;
  }
  loop->limits = *limits;
  if (limits->count == 1) loop->limit = limits->items[0];
  return ends;
}

/* Whether the test after `iterations` is the general one at that point, as wrapping could make it another. */
static bool confirm(Lifter *l, const Loop *loop, const Test *general, const Poly *iterations, Need **needs) {
  int first = l->references.count;
  Test test = test_after(l, loop, iterations);
  int end = l->references.count;
  l->references.count = first;
  for (int r = first; r < end; r++) {
    Reference *reference = l->references.items[r];
    if (reference->writes) return false;
    /* One access stands for all the tests of a fixed place. */
    bool is_fixed = poly_is_invariant(reference->address.poly);
    if (!is_fixed) reference->node = NULL;
    if (!is_fixed || !iterations->count) l->references.items[l->references.count++] = reference;
  }
  *needs = need_both(l, *needs, test.value.needs);
  if (!test.yes.is_exact || test.yes.count != general->yes.count ||
      test.yes.items[0].count != general->yes.items[0].count)
    return false;
  for (int c = 0; c < test.yes.items[0].count; c++) {
    const Poly *expected = poly_substitute(l->scratch, general->yes.items[0].items[c], loop->counter,
                                           counter_at(l, loop, iterations));
    if (!poly_equal(expected, test.yes.items[0].items[c])) return false;
  }
  return true;
}

static bool confirm_start(Lifter *l, const Loop *loop, const Test *general, const Clause *limits,
                          Need **needs) {
  const Poly *zero = poly_constant(l->scratch, 0);
  bool is_do = loop->node->kind == NODE_DO;
  /* A `do` loop does not make this test, so only what every test evaluates is certain. */
  if (is_do && (loop->exit || general->yes.items[0].count > 1))
    l->state.path = path_with(l, l->state.path, NULL, NULL);
  bool holds = confirm(l, loop, general, zero, needs);
  l->state.path = loop->outside;
  if (loop->varying_step)
    holds = holds && demand_at_least(l, loop->varying_step, 1, needs) &&
            require_within(l, loop->varying_step, type_integer(8, true), needs) &&
            require_within(l, loop->varying_room, type_integer(8, true), needs);
  for (int c = 0; holds && (is_do || general->difference) && c < limits->count; c++) {
    const Poly *at_start =
        poly_substitute(l->scratch, limits->items[c], loop->counter, counter_at(l, loop, zero));
    holds = demand_at_least(l, at_start, is_do ? 0 : -1, needs);
  }
  return holds;
}

/* That the first iteration is within the limits tells something about the sizes. */
static const Path *with_consequences(Lifter *l, const Loop *loop, const Path *path, const Clause *limits) {
  const Poly *start = counter_at(l, loop, poly_constant(l->scratch, 0));
  for (int c = 0; c < limits->count; c++)
    path = path_implying(l, path, poly_substitute(l->scratch, limits->items[c], loop->counter, start), NULL);
  return path;
}

bool enter_counted(Lifter *l, Loop *loop) {
  Symbol *counter = symbol_at(l, loop->counter);
  Clause starts = {0}, limits = {0};
  if (!loop->condition || !clause_add_convex(l, &starts, phase_start(l, loop))) return false;
  counter->depth = loop->outside->depth;
  l->rehearsals++;
  Test general = test_after(l, loop, loop->iteration);
  l->rehearsals--;
  if (!find_limits(l, loop, &general, &limits)) return false;
  loop->is_affine = loop->outside->depth < MAX_COUNTERS;
  for (int c = 0; c < starts.count; c++) pin_constant_factors(l, starts.items[c]);
  for (int c = 0; c < starts.count; c++) loop->is_affine &= is_affine(l, starts.items[c]);
  for (int c = 0; c < limits.count; c++) loop->is_affine &= is_affine(l, limits.items[c]);
  if (!loop->is_affine) counter->depth = -1;
  if (l->rehearsals) return true;

  Need *needs = loop->own ? loop->own->before.value.needs : NULL;
  if (!confirm_start(l, loop, &general, &limits, &needs)) return false;
  const Path *path = path_into_loop(l, loop);
  path = path_with_clause(l, path_with_clause(l, path, &starts, needs), &limits, needs);
  l->state.path = with_consequences(l, loop, path, &limits);
  if (loop->exit) l->state.path = path_with(l, l->state.path, NULL, NULL);
  const Poly *next = poly_linear(l->scratch, 1, loop->iteration, 1);
  if (loop->own && loop->own->is_wrapped &&
      !require_within(l, counter_at(l, loop, next), loop->own->variable->var->type, &needs))
    return false;
  loop->own_is_in_range = true;
  if (!confirm(l, loop, &general, next, &needs)) return false;
  l->state.path = path_implying(l, l->state.path, NULL, needs);
  return true;
}

/* In `for (...; k < x; k++)`, no wrap is possible whatever x is. */
static bool stops_before_wrapping(const Loop *loop) {
  const Node *test = node_without_parens(loop->condition);
  return loop->node->kind != NODE_DO && test->kind == NODE_BINARY &&
         test->op == (loop->is_downward ? OP_GT : OP_LT) &&
         node_without_parens(test->kids[0])->var == loop->own->variable->var &&
         loop->own->variable->var->type->size >= 4;
}

/* The first test is certain to be made, which lets the guard read what it reads. */
static void note_first_test(Lifter *l, const Loop *loop) {
  if (!loop->condition || loop->node->kind == NODE_DO || node_has_effects(loop->condition)) return;
  int first = l->references.count;
  l->state.path = loop->outside;
  test_after(l, loop, poly_constant(l->scratch, 0));
  l->references.count = first;
}

void enter_uncounted(Lifter *l, Loop *loop) {
  note_first_test(l, loop);
  Symbol *counter = symbol_at(l, loop->counter);
  loop->is_affine = false;
  loop->limit = NULL;
  loop->own_is_in_range = loop->own && (!loop->own->is_wrapped || stops_before_wrapping(loop));
  counter->depth = -1;
  if (!loop->own_is_in_range) counter->type = NULL;
  Need *needs = loop->own ? need_both(l, loop->own->before.value.needs, loop->own->proof) : NULL;
  l->state.path = path_with(l, path_with(l, loop->outside, NULL, NULL), loop->iteration, needs);
}
