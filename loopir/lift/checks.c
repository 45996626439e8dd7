#include "loopir/lift/checks.h"

#include "ast/build.h"
#include "ast/flow/fatal.h"
#include "loopir/lift/allocations.h"
#include "loopir/lift/lifter.h"

/* Has the guard test that `poly` is at least zero wherever the walk now stands. */
static bool demand_check(Lifter *l, const Poly *poly, Need **needs) {
  const Path *path = l->state.path;
  *needs = need_both(l, *needs, path->needs);
  if (poly && proves(l, poly, path)) return true;
  const Poly *least = poly ? bound_of(l, poly, SIDE_LOW, path, path->depth) : NULL;
  if (!is_affine(l, least) || poly_is_constant(least)) return false;
  /* A product would have to be tested for overflow first. */
  for (int t = 0; t < least->count; t++)
    if (least->terms[t].degree > 1) return false;
  Need fact = {.kind = NEED_FACT, .poly = least, .high = INT64_MAX, .path = path, .is_check = true};
  *needs = need_both(l, *needs, need_new(l, fact));
  return true;
}

/* The same for an invariant condition of any shape, which must have this `outcome`. */
static bool demand_outcome(Lifter *l, Value condition, bool outcome, Need **needs) {
  if (!condition.node) return false;
  condition.node =
      build_conditional(l->arena, condition.node, build_int(l->arena, 1), build_int(l->arena, 0));
  int flag = symbol_for(l, &condition);
  if (flag == NO_SYMBOL) return false;
  symbol_at(l, flag)->is_flag = true;
  return demand_check(l, poly_linear(l->scratch, outcome ? 1 : -1, poly_symbol(l->scratch, flag), -outcome),
                      needs);
}

/* The branch stays in its statement's text, though the walk never sees it. So it may neither jump out of
   that, nor name a temporary, which would be declared only where it is known to be used. */
static bool may_stay_unseen(Lifter *l, const Node *node) {
  if (!node) return true;
  if (node->kind == NODE_RETURN || node->kind == NODE_GOTO || node->kind == NODE_BREAK ||
      node->kind == NODE_CONTINUE)
    return false;
  if (node->kind == NODE_VAR) {
    const Variable *variable = variable_of(l, node->var);
    if (variable->is_inside && !variable->is_local && !variable_is_bound(l, variable)) return false;
  }
  for (int k = 0; k < node->kid_count; k++)
    if (!may_stay_unseen(l, node->kids[k])) return false;
  return true;
}

bool rule_out_failure(Lifter *l, const Node *node, const Test *test, const Node **other) {
  int fatal = flow_fatal_branch(node);
  if (!fatal) return false;
  *other = 3 - fatal < node->kid_count ? node->kids[3 - fatal] : NULL;
  if (l->rehearsals) return true;
  if (l->is_in_statement && !l->frame && !may_stay_unseen(l, node->kids[fatal])) return false;
  /* No test could foresee that, and the program then ends on whichever thread it happens. */
  if (fatal == 1 && l->is_in_statement && tells_of_no_memory(l, node->kids[0]) &&
      flow_ends_process(node->kids[1]))
    return true;
  const Cases *passes = fatal == 1 ? &test->no : &test->yes;
  Need *needs = test->value.needs;
  bool holds = passes->is_exact && passes->count == 1;
  for (int c = 0; holds && c < passes->items[0].count; c++)
    holds = demand_check(l, passes->items[0].items[c], &needs);
  if (!holds) {
    needs = test->value.needs;
    holds = demand_outcome(l, test->value, fatal == 2, &needs);
  }
  if (holds) commit_needs(l, needs);
  return holds;
}

bool rule_out_failure_ahead(Lifter *l, const Node *node, const Node **other) {
  if (!flow_fatal_branch(node) || node_has_effects(node->kids[0])) return false;
  State before = state_copy(l, &l->state);
  l->stays_on_thread = false;
  Test test = evaluate_test(l, node->kids[0]);
  l->state = before;
  return !l->stays_on_thread && rule_out_failure(l, node, &test, other);
}

/* `(*p)(x)` is `p(x)`. */
static const Node *called_pointer(const Node *callee) {
  const Node *bare = node_without_conversions(callee);
  bool names_function = bare->op == OP_DEREFERENCE && bare->type->kind == TYPE_OTHER && !bare->macro;
  return names_function ? called_pointer(bare->kids[0]) : callee;
}

bool guard_may_name(const Lifter *l, const Function *function) {
  uint64_t key = hash_string(function->name);
  return function->span.end <= l->around->function->span.begin && !table_get(&l->around->local_names, key) &&
         !table_get(&l->unit->macros, key);
}

Value evaluate_function_name(Lifter *l, const Node *node) {
  bool has_name = span_exists(node->function->span) && guard_may_name(l, node->function);
  return has_name ? (Value){.node = node, .weight = 1} : (Value){0};
}

static const Function *named_function(const Node *pointer) {
  while (pointer->kind == NODE_CAST || pointer->kind == NODE_PAREN || pointer->op == OP_ADDRESS)
    pointer = pointer->kids[0];
  return pointer->kind == NODE_FUNCTION ? pointer->function : NULL;
}

/* The arguments have been evaluated already, and which of the functions runs is not certain. */
static void walk_target(Lifter *l, const Node *call, const Function *target, const Value *arguments) {
  Node *direct = COPY(l->arena, Node, call);
  direct->kind = NODE_CALL;
  direct->function = target;
  direct->name = NULL;
  direct->kids++;
  direct->kid_count--;
  const Path *path = l->state.path;
  l->state.path = path_with(l, path, NULL, NULL);
  evaluate_call_with(l, direct, arguments);
  l->state.path = path;
}

Value evaluate_indirect_call(Lifter *l, const Node *call) {
  Value pointer = evaluate_value(l, called_pointer(call->kids[0]));
  Value *arguments = NEW_ARRAY(l->scratch, Value, call->kid_count);
  for (int k = 1; k < call->kid_count; k++) arguments[k - 1] = evaluate_value(l, call->kids[k]);
  const Function *known = pointer.node ? named_function(pointer.node) : NULL;
  const Node *is_known = NULL;
  Nodes parts = {0};
  for (int t = 0; t < call->target_count; t++) {
    const Function *target = call->targets[t];
    if (!guard_may_name(l, target) || (known && known != target)) continue;
    walk_target(l, call, target, arguments);
    Node *name = node_new(l->arena, NODE_FUNCTION, type_other(), NULL, 0);
    name->function = target;
    PUSH(l->scratch, parts, name);
  }
  if (l->rehearsals) return (Value){0};
  for (int p = 0; pointer.node && p < parts.count; p++) {
    const Node *test = build_binary(l->arena, OP_EQ, pointer.node, parts.items[p]);
    is_known = is_known ? build_binary(l->arena, OP_LOGICAL_OR, is_known, test) : test;
  }
  Need *needs = pointer.needs;
  Value condition = {.node = is_known, .needs = needs, .is_risky = pointer.is_risky};
  if (is_known && (known || demand_outcome(l, condition, true, &needs)))
    commit_needs(l, needs);
  else
    give_up(l, REASON_UNKNOWN_CALL, call, "%s calls a function through a pointer%s", walked_code(l),
            parts.count ? " that may change in the loop" : ", and no function defined above it fits");
  return (Value){0};
}
