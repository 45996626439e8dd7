/* Control flow inside one statement of the region, or inside a callee. */
#include "ast/variable_arrays.h"
#include "loopir/lift/allocations.h"
#include "loopir/lift/checks.h"
#include "loopir/lift/lifter.h"

#include <string.h>

static int jump_count(const Lifter *l) {
  return l->breaks.count + l->continues.count + (l->frame ? l->frame->returns.count : 0);
}

/* Past a construct that nothing jumped out of, the walk is as certain as it was before. */
static void rejoin(Lifter *l, const Path *path, int jumps_before) {
  l->state.path = jump_count(l) == jumps_before ? path : path_with(l, path, NULL, NULL);
}

static void jump(Lifter *l, Landing *landing, const Node *node) {
  if (!landing->count++) landing->first = node;
  landing->state = state_join(l, landing->state, state_copy(l, &l->state), NULL);
  l->state.is_reachable = false;
}

static void run_return(Lifter *l, const Node *node) {
  Frame *frame = l->frame;
  if (!frame) {
    give_up(l, REASON_EARLY_EXIT, node, "`%s` leaves the loop early", quote_node(l, node));
    return;
  }
  const Type *type = frame->function->result;
  Value value =
      node->kid_count && node->kids[0] ? as_stored(l, evaluate_value(l, node->kids[0]), type) : (Value){0};
  /* A counter means nothing outside its loop. */
  if (frame->loop_depth) value = value_unknown(l, type);
  frame->result = frame->returns.count ? value_join(l, frame->result, frame->returns.state.path, value,
                                                    l->state.path, type, NULL)
                                       : value;
  jump(l, &frame->returns, node);
}

static bool is_worth_promoting(const Reference *reference) {
  if (!reference->writes) return reference->type->kind == TYPE_POINTER && reference->address.poly;
  return reference->address.base->kind == ARRAY_VARIABLE && poly_is_constant(reference->address.poly);
}

static bool are_same_access(const Reference *a, const Reference *b) {
  return a->address.base == b->address.base && a->size == b->size && a->reads == b->reads &&
         a->writes == b->writes && poly_equal(a->address.poly, b->address.poly) &&
         values_share_row(&a->address, &b->address);
}

/* The later one is marked, since reads may come before either. */
void promote_common_accesses(Lifter *l, int first, int middle, const Path *on_then, const Path *on_else,
                             const Path *path) {
  for (int b = middle; b < l->references.count && spend_effort(l, (middle - first) / 8); b++) {
    Reference *second = l->references.items[b];
    if (second->path != on_else || !is_worth_promoting(second)) continue;
    for (int a = first; a < middle; a++) {
      const Reference *other = l->references.items[a];
      if (other->path == on_then && are_same_access(other, second)) second->path = path;
    }
  }
}

static bool tells_nothing(const Cases *cases) {
  return !cases->is_exact && cases->count == 1 && !cases->items[0].count;
}

/* Whatever a test is, one branch runs exactly where the other does not. */
static void name_outcome(Lifter *l, Test *test) {
  if (!tells_nothing(&test->yes) || !tells_nothing(&test->no)) return;
  const Poly *outcome = poly_symbol(l->scratch, symbol_new(l, NULL));
  test->yes = (Cases){{{{outcome}, 1}}, 1, true};
  test->no = (Cases){{{{poly_linear(l->scratch, -1, outcome, -1)}, 1}}, 1, true};
}

static void run_if(Lifter *l, const Node *node) {
  Test test = evaluate_test(l, node->kids[0]);
  const Node *passed;
  if (rule_out_failure(l, node, &test, &passed)) {
    run_statement(l, passed);
    return;
  }
  name_outcome(l, &test);
  State otherwise = state_copy(l, &l->state);
  int jumps = jump_count(l), first = l->references.count;
  assume_cases(l, &test.yes, &test);
  const Path *on_then = l->state.path;
  run_statement(l, node->kids[1]);
  State then = l->state;
  int middle = l->references.count;
  l->state = otherwise;
  assume_cases(l, &test.no, &test);
  const Path *on_else = l->state.path;
  run_statement(l, node->kid_count > 2 ? node->kids[2] : NULL);
  promote_common_accesses(l, first, middle, on_then, on_else, otherwise.path);
  bool both_go_on = then.is_reachable && l->state.is_reachable;
  l->state = state_join(l, then, l->state, &test);
  if (both_go_on) rejoin(l, otherwise.path, jumps);
}

static void run_switch(Lifter *l, const Node *node) {
  evaluate_value(l, node->kids[0]);
  const Path *path = l->state.path;
  int jumps = jump_count(l);
  Landing outer = l->breaks;
  l->breaks = (Landing){.exists = true};
  l->state.path = path_with(l, path, NULL, NULL);
  State entry = state_copy(l, &l->state);
  const Node *body = node->kids[1];
  const Node *const *items = body->kind == NODE_BLOCK ? body->kids : &body;
  int count = body->kind == NODE_BLOCK ? body->kid_count : 1;
  bool has_default = false;
  for (int k = 0; k < count; k++) {
    const Node *item = items[k];
    if (item->kind == NODE_CASE) l->state = state_join(l, l->state, state_copy(l, &entry), NULL);
    for (; item && item->kind == NODE_CASE; item = item->kids[1]) has_default |= !item->kids[0];
    run_statement(l, item);
  }
  l->state = state_join(l, l->state, l->breaks.state, NULL);
  if (!has_default || !l->state.is_reachable) l->state = state_join(l, l->state, entry, NULL);
  l->breaks = outer;
  rejoin(l, path, jumps);
}

Landing run_loop_body(Lifter *l, const Node *body) {
  Landing breaks = l->breaks, continues = l->continues;
  const Path *path = l->state.path;
  l->breaks = l->continues = (Landing){.exists = true};
  int returns = jump_count(l);
  run_statement(l, body);
  l->state = state_join(l, l->state, l->continues.state, NULL);
  l->continues.count = 0;
  rejoin(l, path, returns);
  Landing left = l->breaks;
  l->breaks = breaks;
  l->continues = continues;
  return left;
}

static bool runs_once(const Node *loop) {
  const Node *condition = loop->kind == NODE_DO ? node_without_conversions(loop->kids[0]) : NULL;
  return condition && condition->kind == NODE_INTEGER && !condition->value && !loop->loop_number;
}

static void run_loop(Lifter *l, const Node *node) {
  const Path *path = l->state.path;
  int jumps = jump_count(l);
  if (runs_once(node)) {
    Landing breaks = run_loop_body(l, node->kids[1]);
    l->state = state_join(l, l->state, breaks.state, NULL);
    rejoin(l, path, jumps);
    return;
  }
  if (node->kind == NODE_FOR) run_statement(l, node->kids[0]);
  if (l->frame) l->frame->loop_depth++;
  Loop loop;
  loop_open(l, &loop, node);
  /* To open the loop was to rehearse its body. */
  if (!l->rehearsals) {
    run_loop_body(l, loop.body);
    if (loop.step && l->state.is_reachable) evaluate_value(l, loop.step);
  }
  loop_close(l, &loop);
  if (l->frame) l->frame->loop_depth--;
  if (node->kind == NODE_FOR) slots_leave(l, node->kids, 1);
  rejoin(l, path, jumps);
}

static bool has_variable_length(const Type *type) {
  if (type->kind == TYPE_ARRAY && !type->size) return true;
  return (type->kind == TYPE_ARRAY || type->kind == TYPE_POINTER) && has_variable_length(type->element);
}

static void run_declare(Lifter *l, const Node *node) {
  const Var *var = node->var;
  if (var->storage != STORAGE_LOCAL) {
    if (!l->frame)
      give_up(l, REASON_UNSUPPORTED, node, "`%s` is declared in the loop but outlives it", var->name);
    return;
  }
  if (has_variable_length(var->type))
    give_up(l, REASON_UNSUPPORTED, node, "the type of `%s` has a variable length", var->name);
  Variable *variable = variable_of(l, var);
  variable->is_local = true;
  const Node *initializer = node->kid_count ? node->kids[0] : NULL;
  Value value = initializer ? evaluate_value(l, initializer) : (Value){0};
  if (variable_has_slot(variable))
    slot_set(l, variable, value_complete(l, as_stored(l, value, var->type), var->type));
}

static bool find_entry(const Node *node, void *context) {
  if (node->kind == NODE_CASE || node->kind == NODE_LABEL) *(bool *)context = true;
  return node->kind != NODE_SWITCH;
}

/* Code after a jump is dead unless it holds a label, which then stops the walk. */
static bool is_dead(const Lifter *l, const Node *statement) {
  bool has_entry = false;
  if (l->state.is_reachable) return false;
  node_visit(statement, find_entry, &has_entry);
  return !has_entry && statement->kind != NODE_DECLARATIONS && statement->kind != NODE_DECLARE &&
         !declares_variable_arrays(statement);
}

static bool has_label(const Node *node, const char *name) {
  for (int k = 0; node && k < node->kid_count; k++)
    if (has_label(node->kids[k], name)) return true;
  return node && node->kind == NODE_LABEL && !strcmp(node->name, name);
}

static void refuse_goto(Lifter *l, const Node *node) {
  bool stays_inside = l->frame != NULL;
  for (int r = 0; r < l->place->root_count; r++) stays_inside |= has_label(l->place->roots[r], node->name);
  if (stays_inside)
    give_up(l, REASON_UNSUPPORTED, node, "`goto %s` is not followed, as `if` and `continue` would be",
            node->name);
  else
    give_up(l, REASON_EARLY_EXIT, node, "`goto %s` leaves the loop early", node->name);
}

static void run_kind(Lifter *l, const Node *node) {
  if (node->has_user_omp) give_up(l, REASON_USER_OPENMP, node, "an OpenMP directive applies inside the loop");
  switch (node->kind) {
  case NODE_EMPTY: return;
  case NODE_EXPRESSION: evaluate_value(l, node->kids[0]); return;
  case NODE_DECLARE: run_declare(l, node); return;
  case NODE_DECLARATIONS:
  case NODE_BLOCK:
    for (int k = 0; k < node->kid_count; k++) run_statement(l, node->kids[k]);
    slots_leave(l, node->kids, node->kid_count);
    return;
  case NODE_IF: run_if(l, node); return;
  case NODE_SWITCH: run_switch(l, node); return;
  case NODE_FOR:
  case NODE_WHILE:
  case NODE_DO: run_loop(l, node); return;
  case NODE_RETURN: run_return(l, node); return;
  case NODE_BREAK:
  case NODE_CONTINUE: {
    Landing *landing = node->kind == NODE_BREAK ? &l->breaks : &l->continues;
    if (!landing->exists)
      give_up(l, REASON_EARLY_EXIT, node, "`%s` leaves the loop early", quote_node(l, node));
    jump(l, landing, node);
    return;
  }
  case NODE_GOTO: refuse_goto(l, node); return;
  case NODE_LABEL:
  case NODE_CASE: give_up(l, REASON_UNSUPPORTED, node, "a label leads into the middle of the loop"); return;
  default:
    if (declares_variable_arrays(node))
      run_variable_arrays(l, node);
    else
      evaluate_value(l, node);
  }
}

void run_statement(Lifter *l, const Node *node) {
  if (!node || !spend_effort(l, 1) || is_dead(l, node)) return;
  const Moment *outer = l->moment;
  l->moment = COPY(l->scratch, Moment, (&(Moment){outer, node}));
  run_kind(l, node);
  l->moment = outer;
}
