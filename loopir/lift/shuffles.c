#include "loopir/lift/shuffles.h"

#include "ast/flow/summary.h"
#include "ast/node.h"

enum { MAX_ARGUMENTS = 4 };

static bool run_statement(Shuffle *shuffle, const Node *node, int depth);

Held shuffle_value(const Shuffle *shuffle, const Var *variable) {
  for (int v = 0; v < shuffle->count; v++)
    if (shuffle->variables[v] == variable) return shuffle->values[v];
  return (Held){variable};
}

static bool store(Shuffle *shuffle, const Var *variable, Held value) {
  const Type *type = variable->type;
  int v = 0;
  while (v < shuffle->count && shuffle->variables[v] != variable) v++;
  if (v == MAX_SHUFFLED || type->kind != TYPE_POINTER || type->is_volatile || type->is_atomic) return false;
  shuffle->count += v == shuffle->count;
  shuffle->variables[v] = variable;
  shuffle->values[v] = value;
  return true;
}

static Held evaluate(Shuffle *shuffle, const Node *node);

/* The variable that an lvalue is, or NULL. */
static const Var *locate(Shuffle *shuffle, const Node *node) {
  node = node_without_parens(node);
  if (node->kind == NODE_VAR)
    return store(shuffle, node->var, shuffle_value(shuffle, node->var)) ? node->var : NULL;
  if (node->op != OP_DEREFERENCE || node->type->kind != TYPE_POINTER || node->type->is_volatile) return NULL;
  Held pointer = evaluate(shuffle, node->kids[0]);
  return pointer.is_address ? pointer.variable : NULL;
}

/* Gives no variable for a value that is not followed. */
static Held evaluate(Shuffle *shuffle, const Node *node) {
  if (node->type->kind != TYPE_POINTER) return (Held){0};
  if (node->kind == NODE_PAREN || node->kind == NODE_CAST) return evaluate(shuffle, node->kids[0]);
  if (node->op == OP_ADDRESS) return (Held){locate(shuffle, node->kids[0]), true};
  if (node->kind == NODE_ASSIGN && node->op == OP_NONE) {
    Held value = evaluate(shuffle, node->kids[1]);
    const Var *target = locate(shuffle, node->kids[0]);
    return value.variable && target && store(shuffle, target, value) ? value : (Held){0};
  }
  const Var *variable = locate(shuffle, node);
  return variable ? shuffle_value(shuffle, variable) : (Held){0};
}

static bool run_call(Shuffle *shuffle, const Node *call, int depth) {
  const Function *callee = call->function;
  if (!callee->body || callee->is_replaceable || callee->summary_symbol || depth == MAX_CALL_DEPTH ||
      call->kid_count != callee->parameter_count || call->kid_count > MAX_ARGUMENTS)
    return false;
  Held arguments[MAX_ARGUMENTS];
  for (int a = 0; a < call->kid_count; a++) {
    arguments[a] = evaluate(shuffle, call->kids[a]);
    if (!arguments[a].variable || node_has_effects(call->kids[a])) return false;
  }
  for (int a = 0; a < call->kid_count; a++)
    if (!store(shuffle, callee->parameters[a], arguments[a])) return false;
  return run_statement(shuffle, callee->body, depth + 1);
}

static bool run_expression(Shuffle *shuffle, const Node *node, int depth) {
  node = node_without_parens(node);
  if (node->op == OP_COMMA)
    return run_expression(shuffle, node->kids[0], depth) && run_expression(shuffle, node->kids[1], depth);
  if (node->kind == NODE_CALL) return run_call(shuffle, node, depth);
  return node->kind == NODE_ASSIGN && evaluate(shuffle, node).variable;
}

static bool run_declaration(Shuffle *shuffle, const Node *node) {
  Held value = node->kid_count && node->kids[0] ? evaluate(shuffle, node->kids[0]) : (Held){node->var};
  return var_is_automatic(node->var) && value.variable && store(shuffle, node->var, value);
}

static bool run_statement(Shuffle *shuffle, const Node *node, int depth) {
  switch (node->kind) {
  case NODE_EXPRESSION: return run_expression(shuffle, node->kids[0], depth);
  case NODE_DECLARE: return run_declaration(shuffle, node);
  case NODE_DO: {
    const Node *condition = node_without_conversions(node->kids[0]);
    return condition->kind == NODE_INTEGER && !condition->value && !condition->is_symbolic &&
           !condition->macro && run_statement(shuffle, node->kids[1], depth);
  }
  case NODE_EMPTY:
  case NODE_DECLARATIONS:
  case NODE_BLOCK:
    for (int k = 0; k < node->kid_count; k++)
      if (!run_statement(shuffle, node->kids[k], depth)) return false;
    return !node->has_user_omp;
  default: return false;
  }
}

bool shuffle_run(Shuffle *shuffle, const Node *statement) { return run_statement(shuffle, statement, 0); }
