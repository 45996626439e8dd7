/* Loops as counts of iterations: which variables move by fixed steps, and what they hold afterwards. */
#include "loopir/lift/induction.h"

#include "loopir/lift/appends.h"
#include "loopir/lift/growing_steps.h"
#include "loopir/lift/residues.h"
#include "loopir/lift/termination.h"

#include <stdlib.h>

typedef struct {
  Lifter *lifter;
  Loop *loop;
} Scan;

static bool note_moved(const Node *node, void *context) {
  Scan *scan = context;
  Lifter *l = scan->lifter;
  const Var *var = node_assigned_var(node);
  Variable *variable = var ? variable_of(l, var) : NULL;
  const Slot *slot = variable ? slot_of(&l->state, variable) : NULL;
  for (int m = 0; slot && m < scan->loop->moved.count; m++)
    if (scan->loop->moved.items[m].variable == variable) slot = NULL;
  if (slot) PUSH(l->scratch, scan->loop->moved, (Induction){.variable = variable, .before = *slot});
  return true;
}

#define FOR_EACH_MOVED(moved, loop)                                                                          \
  for (Induction *moved = (loop)->moved.items; moved && moved < (loop)->moved.items + (loop)->moved.count;   \
       moved++)

static const Type *type_of(const Induction *moved) { return moved->variable->var->type; }

static void set_moved(Lifter *l, const Induction *moved, Value value) {
  Slot *slot = slot_set(l, moved->variable, value_complete(l, value, type_of(moved)));
  slot->is_stale = moved->before.is_stale;
  slot->is_initial = moved->before.is_initial;
}

static Value with_poly(const Induction *moved, const Poly *poly) {
  Value value = moved->before.value;
  value.poly = poly;
  value.node = NULL;
  return poly ? value : (Value){0};
}

/* What the walk has added to the variable since it was `start`, if that is invariant. */
static const Poly *progress(Lifter *l, const Induction *moved, const Poly *start) {
  const Slot *slot = slot_of(&l->state, moved->variable);
  const Value *before = &moved->before.value;
  if (!slot || !l->state.is_reachable || slot->value.base != before->base ||
      !values_share_row(&slot->value, before))
    return NULL;
  const Poly *added = poly_add(l->scratch, slot->value.poly, -1, start);
  return poly_is_invariant(added) ? added : NULL;
}

/* After `p = start + j` at the end of each iteration, p has j's step, if it also began one step back. */
static const Poly *step_by_reset(Lifter *l, const Loop *loop, const Induction *reset, const Poly **starts) {
  const Slot *slot = slot_of(&l->state, reset->variable);
  const Value *before = &reset->before.value;
  if (!slot || !l->state.is_reachable || slot->value.base != before->base ||
      !values_share_row(&slot->value, before))
    return NULL;
  const Poly *next = slot->value.poly, *first = next;
  for (int m = 0; m < loop->moved.count; m++) {
    const Induction *other = &loop->moved.items[m];
    if (!other->step) continue;
    const Poly *start = other->before.value.poly;
    next = poly_substitute(l->scratch, next, poly_as_symbol(starts[m]), start);
    first = poly_substitute(l->scratch, first, poly_as_symbol(starts[m]),
                            poly_add(l->scratch, start, -1, other->step));
  }
  const Poly *step = poly_add(l->scratch, next, -1, first);
  return poly_equal(first, before->poly) && poly_is_invariant(step) ? step : NULL;
}

static void find_steps(Lifter *l, Loop *loop) {
  State saved = state_copy(l, &l->state);
  Frame frame = l->frame ? *l->frame : (Frame){0};
  if (l->frame) l->frame->returns = (Landing){.exists = true};
  const Poly **starts = NEW_ARRAY(l->scratch, const Poly *, loop->moved.count);
  l->rehearsals++;
  for (int m = 0; m < loop->moved.count; m++) {
    Induction *moved = &loop->moved.items[m];
    moved->start = symbol_new(l, NULL);
    starts[m] = moved->before.value.poly ? poly_symbol(l->scratch, moved->start) : NULL;
    Value value = with_poly(moved, starts[m]);
    value.is_wrapped = false;
    set_moved(l, moved, value);
  }
  if (loop->condition && loop->node->kind != NODE_DO) evaluate_test(l, loop->condition);
  loop->exit = run_loop_body(l, loop->body).first;
  if (loop->step) evaluate_value(l, loop->step);
  for (int m = 0; m < loop->moved.count; m++)
    loop->moved.items[m].before_test = progress(l, &loop->moved.items[m], starts[m]);
  if (loop->node->kind == NODE_DO) evaluate_test(l, loop->condition);
  FOR_EACH_MOVED(moved, loop) {
    if (!knows_lesson(l, LESSON_IRREGULAR, variable_key(moved->variable)))
      moved->step = progress(l, moved, starts[moved - loop->moved.items]);
  }
  FOR_EACH_MOVED(moved, loop) {
    if (!moved->step && !knows_lesson(l, LESSON_IRREGULAR, variable_key(moved->variable)) &&
        !node_mentions(loop->condition, moved->variable->var))
      moved->step = step_by_reset(l, loop, moved, starts);
    const Slot *slot = slot_of(&l->state, moved->variable);
    if (!slot || !l->state.is_reachable) continue;
    moved->is_wrapped = moved->before.value.is_wrapped || slot->value.is_wrapped;
    moved->growth = poly_add(l->scratch, slot->value.poly, -1, starts[moved - loop->moved.items]);
    if (moved->step) moved->proof = need_new(l, (Need){.kind = NEED_BOTH});
  }
  l->rehearsals--;
  if (l->frame) {
    if (!loop->exit) loop->exit = l->frame->returns.first;
    *l->frame = frame;
  }
  l->state = saved;
}

void set_iteration(Lifter *l, const Loop *loop, const Poly *iterations, bool is_for_test) {
  FOR_EACH_MOVED(moved, loop) {
    const Poly *poly =
        poly_add(l->scratch, moved->before.value.poly, 1, poly_multiply(l->scratch, moved->step, iterations));
    if (is_for_test && loop->node->kind == NODE_DO)
      poly = poly_add(l->scratch, poly_add(l->scratch, poly, -1, moved->step), 1, moved->before_test);
    Value value = with_poly(moved, poly);
    value.is_wrapped = poly && moved->is_wrapped && !(moved == loop->own && loop->own_is_in_range);
    value.needs = need_both(l, value.needs, moved->proof);
    set_moved(l, moved, value);
  }
}

static bool multiplies_counter(const Poly *poly) {
  for (int t = 0; t < poly->count; t++)
    if (term_is_variant(&poly->terms[t]) && poly->terms[t].degree > 1) return true;
  return false;
}

static void choose_counter(Lifter *l, Loop *loop) {
  bool is_free = loop->condition && !knows_lesson(l, LESSON_COUNTED, (uintptr_t)parsed_node(loop->node));
  FOR_EACH_MOVED(moved, loop) is_free &= !node_assigns(loop->condition, moved->variable->var);
  FOR_EACH_MOVED(moved, loop) {
    if (!is_free || !is_integer(type_of(moved)) || !poly_is_constant(moved->step) ||
        llabs(poly_constant_term(moved->step)) != 1 ||
        !(moved->variable->is_local || variable_is_bound(l, moved->variable) || l->is_in_statement) ||
        !node_mentions(loop->condition, moved->variable->var) ||
        (moved->variable->counts && !l->is_in_statement))
      continue;
    /* From `i * n` to `(i + 1) * n`, only a count from zero has affine bounds. */
    if (multiplies_counter(moved->before.value.poly)) continue;
    moved->before.value = settle_value(l, moved->before.value, type_of(moved));
    loop->own = moved;
    loop->is_downward = poly_constant_term(moved->step) < 0;
    break;
  }
  if (!loop->own) find_phase(l, loop);
  loop->counter = symbol_new(l, loop->own ? type_of(loop->own) : NULL);
  loop->iteration = poly_symbol(l->scratch, loop->counter);
  if (loop->phase.offset) loop->iteration = poly_add(l->scratch, loop->iteration, 1, loop->phase.offset);
  symbol_at(l, loop->counter)->skew = loop->phase.skew;
  symbol_at(l, loop->counter)->skew_step = loop->phase.modulus;
  if (loop->own)
    loop->iteration = poly_multiply(l->scratch, loop->own->step,
                                    poly_add(l->scratch, loop->iteration, -1, loop->own->before.value.poly));
}

const Poly *counter_at(Lifter *l, const Loop *loop, const Poly *iterations) {
  if (loop->phase.offset) return poly_add(l->scratch, iterations, -1, loop->phase.offset);
  return loop->own
             ? poly_add(l->scratch, loop->own->before.value.poly, loop->is_downward ? -1 : 1, iterations)
             : iterations;
}

/* `for (k = starts[i]; k < starts[i + 1]; k++)` walks a row of a sparse matrix. */
static void note_row(Lifter *l, const Loop *loop, const Poly *comparison) {
  if (!loop->own || !loop->own_is_in_range || loop->is_downward || loop->exit ||
      node_has_effects(loop->condition))
    return;
  int begin = poly_as_symbol(loop->own->before.value.poly);
  const Poly *next = poly_linear(l->scratch, 1, poly_symbol(l->scratch, loop->counter), 1);
  int end = poly_as_symbol(poly_add(l->scratch, comparison, 1, next));
  if (begin == NO_SYMBOL || end == NO_SYMBOL || !symbol_at(l, begin)->source || !symbol_at(l, end)->source)
    return;
  Symbol *counter = symbol_at(l, loop->counter);
  counter->row.begin = symbol_at(l, begin)->source;
  counter->row.end = symbol_at(l, end)->source;
  counter->row.outside = loop->outside;
  counter->row.inside = l->state.path;
}

/* For a loop that is not counted, `comparison` is its whole condition, or NULL. */
static void note_course(Lifter *l, const Loop *loop, const Path *tested_on, const Poly *comparison) {
  if (loop->exit ||
      (!loop->is_counted && (!comparison || !poly_coefficient(comparison, loop->counter) ||
                             node_has_effects(loop->condition) || (loop->own && !loop->own_is_in_range))))
    return;
  Course course = {counter_at(l, loop, poly_constant(l->scratch, 0)),
                   loop->is_downward,
                   loop->is_counted ? loop->limits : (Clause){{comparison}, 1},
                   loop->outside,
                   loop->inside,
                   loop->is_counted ? NULL : tested_on};
  symbol_at(l, loop->counter)->course = COPY(l->scratch, Course, &course);
}

void loop_open(Lifter *l, Loop *loop, const Node *node) {
  bool is_for = node->kind == NODE_FOR;
  *loop = (Loop){node, node->kids[is_for], node->kids[is_for ? 3 : 1], is_for ? node->kids[2] : NULL,
                 .outside = l->state.path};
  for (int k = is_for; k < node->kid_count; k++) node_visit(node->kids[k], note_moved, &(Scan){l, loop});
  find_steps(l, loop);
  choose_counter(l, loop);
  int references = l->references.count;
  loop->is_counted = enter_counted(l, loop);
  if (l->rehearsals) return;
  if (!loop->is_counted) {
    l->references.count = references;
    enter_uncounted(l, loop);
  }
  set_iteration(l, loop, loop->iteration, false);
  const Path *tested_on = l->state.path;
  const Poly *comparison = NULL;
  if (loop->condition && node->kind != NODE_DO) {
    references = l->references.count;
    Test test = evaluate_test(l, loop->condition);
    comparison = test.comparison;
    if (loop->is_counted)
      l->references.count = references;
    else
      assume_cases(l, &test.yes, &test);
    if (!loop->is_affine) note_row(l, loop, test.comparison);
  }
  loop->inside = l->state.path;
  appends_open(l, loop);
  note_course(l, loop, tested_on, comparison);
  enter_growing_steps(l, loop);
}

static void confirm_steps(Lifter *l, const Loop *loop) {
  const Poly *next = poly_linear(l->scratch, 1, loop->iteration, 1);
  FOR_EACH_MOVED(moved, loop) {
    if (!moved->step) continue;
    const Slot *slot = slot_of(&l->state, moved->variable);
    if (!poly_equal(progress(l, moved,
                             poly_add(l->scratch, moved->before.value.poly, 1,
                                      poly_multiply(l->scratch, moved->step, next))),
                    poly_constant(l->scratch, 0)) ||
        (slot->value.is_wrapped && !moved->is_wrapped)) {
      learn_lesson(l, LESSON_IRREGULAR, variable_key(moved->variable));
      continue;
    }
    moved->proof->first = slot->value.needs;
    if (moved->proof->is_committed) commit_needs(l, slot->value.needs);
  }
}

/* The number of iterations, or a negative number where there are none; NULL if it is no polynomial. */
static const Poly *trip_count(Lifter *l, const Loop *loop) {
  if (!loop->is_counted || !loop->limit || loop->exit) return NULL;
  int64_t stride = llabs(poly_coefficient(loop->limit, loop->counter));
  const Poly *start = counter_at(l, loop, poly_constant(l->scratch, 0));
  const Poly *room =
      poly_linear(l->scratch, 1, poly_substitute(l->scratch, loop->limit, loop->counter, start), stride);
  if (stride == 1) return room;
  if (!poly_is_invariant(room)) return NULL;
  const Node *dividend = express_wide(l, room);
  const Node *quotient =
      node_binary(l->arena, OP_DIV, dividend->type, dividend, node_integer(l->arena, dividend->type, stride));
  return poly_symbol(l->scratch, symbol_derived(l, quotient, room));
}

/* The value that the last iteration left in a variable without a step. */
static Value last_value(Lifter *l, const Loop *loop, const Slot *at_end, const Poly *trips) {
  if (l->rehearsals || !at_end || !at_end->value.poly || at_end->value.row ||
      poly_newest(at_end->value.poly) > loop->counter)
    return (Value){0};
  Value value = at_end->value;
  value.node = NULL;
  value.poly = poly_substitute(l->scratch, value.poly, loop->counter,
                               counter_at(l, loop, poly_linear(l->scratch, 1, trips, -1)));
  value.needs = need_both(l, value.needs, loop->inside->needs);
  return value.poly && demand_at_least(l, trips, 1, &value.needs) ? value : (Value){0};
}

static void test_for_effects(Lifter *l, const Loop *loop) {
  int references = l->references.count;
  const Path *path = l->state.path;
  l->state.path = path_with(l, path, NULL, NULL);
  evaluate_test(l, loop->condition);
  l->state.path = path;
  if (loop->is_counted) l->references.count = references;
}

void loop_close(Lifter *l, Loop *loop) {
  if (!l->rehearsals && loop->node->kind == NODE_DO) test_for_effects(l, loop);
  if (!l->rehearsals && l->state.is_reachable) confirm_steps(l, loop);
  if (!l->rehearsals && l->state.is_reachable) confirm_growing_steps(l, loop);
  State at_end = state_copy(l, &l->state);
  l->state.path = loop->outside;
  l->state.is_reachable = true;
  const Poly *trips = trip_count(l, loop);
  Need *needs = loop->inside ? loop->inside->needs : NULL;
  if (!demand_at_least(l, trips, 0, &needs)) trips = NULL;
  set_iteration(l, loop, trips, false);
  bool test_has_effects = false;
  FOR_EACH_MOVED(moved, loop) {
    if (trips && !moved->step)
      set_moved(l, moved, last_value(l, loop, slot_of(&at_end, moved->variable), trips));
    Value *value = &slot_of(&l->state, moved->variable)->value;
    value->needs = need_both(l, value->needs, needs);
    test_has_effects |= node_assigns(loop->condition, moved->variable->var);
  }
  if (trips && test_has_effects && loop->node->kind != NODE_DO) test_for_effects(l, loop);
  appends_close(l, loop);
}
