#include "costmodel/inner_trips.h"

#include "ast/estimate.h"
#include "ast/flow/summary.h"
#include "ast/node.h"
#include "loopir/lift/likely.h"

#include <math.h>

enum { MAX_LOOKUPS = 64, USUAL_ROW = 1000 };

/* Where an expression stands. */
typedef struct {
  const Body *body;
  int statement;
  const CallChain *chain;
  int *lookups;
} Scope;

/* A loop that moves `variable` by a fixed step until it meets `bound`, which is NULL for zero. */
typedef struct {
  const Var *variable;
  const Node *bound;
  bool includes_bound;
} Count;

static bool known_value(const void *context, const Node *node, double *value);

static double value_in(const Scope *scope, const Node *node) {
  return node && (*scope->lookups)++ < MAX_LOOKUPS ? estimate_value(node, known_value, scope) : NAN;
}

static const Node *code_of(const Scope *scope) {
  return scope->chain ? scope->chain->call->function->body
                      : scope->body->region->statements[scope->statement].body;
}

static const Var *stepped_or_read(const Node *node) {
  node = node_without_conversions(node);
  return node->kind == NODE_UNARY ? node_assigned_var(node) : node->var;
}

static bool find_count(const Node *loop, const Node *condition, Count *count) {
  if (!condition) return false;
  condition = node_without_conversions(condition);
  if (condition->op == OP_LOGICAL_AND)
    return find_count(loop, condition->kids[0], count) || find_count(loop, condition->kids[1], count);
  Op op = condition->op;
  bool compares = condition->kind == NODE_BINARY && op >= OP_LT && op <= OP_NE && op != OP_EQ;
  for (int side = 0; side <= compares; side++) {
    *count = compares ? (Count){stepped_or_read(condition->kids[side]), condition->kids[1 - side],
                                op == OP_LE || op == OP_GE}
                      : (Count){stepped_or_read(condition)};
    if (count->variable && count->variable->type->kind == TYPE_INTEGER && node_assigns(loop, count->variable))
      return true;
  }
  return false;
}

static const Node *condition_of(const Node *loop) { return loop->kids[loop->kind == NODE_FOR]; }

/* The first declaration with a value, or plain assignment, of the variable. */
static const Node *first_value(const Node *code, const Var *variable) {
  if (!code) return NULL;
  if (code->kind == NODE_DECLARE && code->var == variable && code->kid_count) return code->kids[0];
  if (code->op == OP_NONE && node_assigned_var(code) == variable) return code->kids[1];
  const Node *value = NULL;
  for (int k = 0; k < code->kid_count && !value; k++) value = first_value(code->kids[k], variable);
  return value;
}

static const Node *first_step(const Node *code, const Var *variable) {
  if (!code || node_assigned_var(code) == variable) return code;
  const Node *step = NULL;
  for (int k = 0; k < code->kid_count && !step; k++) step = first_step(code->kids[k], variable);
  return step;
}

static double step_of(const Scope *scope, const Node *loop, const Var *variable) {
  const Node *step = NULL;
  for (int k = loop->kind == NODE_FOR; k < loop->kid_count && !step; k++)
    step = first_step(loop->kids[k], variable);
  if (!step) return NAN;
  if (step->kind == NODE_UNARY) return step->op == OP_PRE_INCREMENT || step->op == OP_POST_INCREMENT ? 1 : -1;
  if (step->op != OP_ADD && step->op != OP_SUB) return NAN;
  return (step->op == OP_ADD ? 1 : -1) * value_in(scope, step->kids[1]);
}

/* A value from outside the statement. A size that is only a guess counts as unknown. */
static double outer_value(const Scope *scope, const Node *node) {
  const Body *body = scope->body;
  const Region *region = body->region;
  const Statement *statement = &region->statements[scope->statement];
  for (const SourceLoop *loop = statement->loop; loop; loop = loop->parent)
    if (loop->counter == node->var) return body->shapes[scope->statement].centre.at[loop->depth];
  for (int b = 0; b < statement->binding_count; b++)
    if (statement->bindings[b].variable == node->var) return value_in(scope, statement->bindings[b].value);
  for (int p = 0; p < region->parameter_count; p++)
    if (node_equal(region->parameters[p].value.expression, node))
      return region->parameters[p].is_guess ? NAN : body->estimates[p];
  return likely_value(region, node, NULL);
}

static double initial_value(const Scope *scope, const Node *use, const Var *variable) {
  const Node *call = scope->chain ? scope->chain->call : NULL;
  for (int p = 0; call && p < call->function->parameter_count && p < call->kid_count; p++) {
    if (call->function->parameters[p] != variable) continue;
    Scope caller = *scope;
    caller.chain = scope->chain->caller;
    return value_in(&caller, call->kids[p]);
  }
  const Node *value = first_value(code_of(scope), variable);
  if (value) return value_in(scope, value);
  return call && var_is_automatic(variable) ? NAN : outer_value(scope, use);
}

static double start_of(const Scope *scope, const Node *loop, const Var *variable) {
  const Node *start = loop->kind == NODE_FOR ? first_value(loop->kids[0], variable) : NULL;
  Node use = {NODE_VAR, .type = variable->type, .var = variable};
  return start ? value_in(scope, start) : initial_value(scope, &use, variable);
}

static const Node *loop_counted_by(const Node *code, const Var *variable, Count *count) {
  if (!code || !node_is_statement(code)) return NULL;
  if (node_is_loop(code) && find_count(code, condition_of(code), count) && count->variable == variable)
    return code;
  const Node *loop = NULL;
  for (int k = 0; k < code->kid_count && !loop; k++) loop = loop_counted_by(code->kids[k], variable, count);
  return loop;
}

static double end_of(const Scope *scope, const Count *count) {
  return count->bound ? value_in(scope, count->bound) : 0;
}

/* A counter is taken halfway. */
static double variable_value(const Scope *scope, const Node *use) {
  Count count;
  const Node *loop = loop_counted_by(code_of(scope), use->var, &count);
  if (loop) return (start_of(scope, loop, use->var) + end_of(scope, &count)) / 2;
  return node_assigns(code_of(scope), use->var) ? NAN : initial_value(scope, use, use->var);
}

static bool known_value(const void *context, const Node *node, double *value) {
  const Scope *scope = context;
  if (node->macro || node->is_symbolic || (node->kind == NODE_MEMBER && !scope->chain))
    *value = outer_value(scope, node);
  else if (node->kind == NODE_VAR)
    *value = variable_value(scope, node);
  else
    return false;
  return true;
}

/* A plain loop over a row that only a test keeps inside its statement, and whose end is a size of the
   region's. It must be taken for as long as it would be once Assume has dropped that test. */
static bool is_row_behind_test(const Scope *scope, const Node *loop, const Count *count) {
  const Region *region = scope->body->region;
  const Node *body = loop->kids[loop->kid_count - 1],
             *end = count->bound ? node_without_conversions(count->bound) : NULL;
  if (scope->chain || loop->kind != NODE_FOR || !end || end->kind != NODE_VAR || loop_may_end_early(loop) ||
      node_contains(body, NODE_FOR) || node_contains(body, NODE_IF) ||
      !node_contains(code_of(scope), NODE_IF))
    return false;
  for (int p = 0; p < region->parameter_count; p++)
    if (node_without_conversions(region->parameters[p].value.expression)->var == end->var)
      return region->parameters[p].is_guess;
  return false;
}

double inner_trips(const Body *body, int statement, const CallChain *chain, const Node *loop) {
  int lookups = 0;
  Scope scope = {body, statement, chain, &lookups};
  Count count;
  if (!find_count(loop, condition_of(loop), &count)) return NAN;
  double end = is_row_behind_test(&scope, loop, &count) ? USUAL_ROW : end_of(&scope, &count);
  double distance = end - start_of(&scope, loop, count.variable);
  double trips = ceil(distance / step_of(&scope, loop, count.variable)) + count.includes_bound;
  return isfinite(trips) && trips >= 1 ? trips : NAN;
}

static bool leaves(const Node *code, bool is_in_own_body) {
  if (!code || !node_is_statement(code)) return false;
  if (code->kind == NODE_RETURN || (code->kind == NODE_BREAK && is_in_own_body)) return true;
  is_in_own_body &= !node_is_loop(code) && code->kind != NODE_SWITCH;
  for (int k = 0; k < code->kid_count; k++)
    if (leaves(code->kids[k], is_in_own_body)) return true;
  return false;
}

bool loop_updates_row(const Node *loop) {
  Count count;
  const Node *body = loop->kids[loop->kid_count - 1];
  if (body->kind == NODE_BLOCK && body->kid_count == 1) body = body->kids[0];
  if (loop->kind != NODE_FOR || body->kind != NODE_EXPRESSION || body->kids[0]->kind != NODE_ASSIGN ||
      node_has_effects(body->kids[0]->kids[1]) || !find_count(loop, condition_of(loop), &count))
    return false;
  const Node *target = body->kids[0]->kids[0];
  if (target->kind != NODE_INDEX) return false;
  const Node *index = node_without_conversions(target->kids[1]);
  if (index->kind == NODE_BINARY && index->op == OP_ADD) index = node_without_conversions(index->kids[1]);
  return index->kind == NODE_VAR && index->var == count.variable;
}

bool loop_may_end_early(const Node *loop) {
  const Node *condition = condition_of(loop);
  return !condition || node_without_conversions(condition)->op == OP_LOGICAL_AND ||
         leaves(loop->kids[loop->kid_count - 1], true);
}

static bool mentions_only(const Node *node, const Var *counter) {
  if (!node) return true;
  for (int k = 0; k < node->kid_count; k++)
    if (!mentions_only(node->kids[k], counter)) return false;
  if (node->kind == NODE_VAR) return node->var == counter || (node->type->is_const && node->var->initializer);
  return node->kind != NODE_CALL && node->kind != NODE_UNKNOWN;
}

static bool has_constant_trips(const Node *loop) {
  Count count;
  return loop->kind == NODE_FOR && loop->kids[0] && find_count(loop, loop->kids[1], &count) &&
         !loop_may_end_early(loop) && mentions_only(loop->kids[0], count.variable) &&
         mentions_only(loop->kids[1], count.variable);
}

static void find_loop(const Node *node, void *found) { *(bool *)found |= node_is_loop(node); }

static void find_uneven_loop(const Node *node, void *found) {
  if (node_is_loop(node)) *(bool *)found |= !has_constant_trips(node);
  if (!*(bool *)found &&
      (node->kind == NODE_IF || node->kind == NODE_SWITCH || node->kind == NODE_CONDITIONAL))
    summary_visit(node, find_loop, found);
}

bool loops_take_equal_time(const Node *code) {
  bool is_uneven = false;
  summary_visit(code, find_uneven_loop, &is_uneven);
  return !is_uneven;
}
