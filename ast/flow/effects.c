#include "ast/flow/effects.h"

#include "ast/flow/library.h"
#include "ast/flow/summary.h"
#include "ast/flow/words.h"
#include "ast/node.h"

#include <math.h>

const Node *flow_target(const Node *node) {
  bool assigns = node->kind == NODE_ASSIGN || (node->kind == NODE_UNARY && node->op >= OP_PRE_INCREMENT);
  return assigns ? node_without_parens(node->kids[0]) : NULL;
}

const Var *flow_owner(const Node *lvalue) {
  lvalue = node_without_parens(lvalue);
  if (lvalue->kind == NODE_VAR) return lvalue->var;
  if ((lvalue->kind == NODE_MEMBER && !lvalue->is_arrow) ||
      (lvalue->kind == NODE_UNARY && (lvalue->op == OP_REAL || lvalue->op == OP_IMAGINARY)))
    return flow_owner(lvalue->kids[0]);
  if (lvalue->kind != NODE_INDEX) return NULL;
  const Node *base = node_without_conversions(lvalue->kids[0]);
  if (base->type->kind != TYPE_ARRAY || (base->var && base->var->type->kind != TYPE_ARRAY)) return NULL;
  return flow_owner(base);
}

bool flow_is_private(const Var *variable) {
  return variable && var_is_automatic(variable) && !variable->is_address_taken &&
         !variable->type->is_volatile && !variable->type->is_atomic;
}

bool flow_is_macro_code(const Node *node) {
  if (node->kind == NODE_EMPTY || (node->kind == NODE_EXPRESSION && node->kids[0]->macro)) return true;
  if (node->is_macro_fragment) return node_is_statement(node) || flow_target(node);
  return node->macro && (node_is_statement(node) || node_has_effects(node));
}

bool flow_holds_macro_code(const Node *code) {
  if (!code) return false;
  for (int k = 0; k < code->kid_count; k++)
    if (flow_holds_macro_code(code->kids[k])) return true;
  return flow_is_macro_code(code);
}

bool flow_assigns(const Node *code, const Var *variable) {
  if (!code) return false;
  if (code->kind == NODE_UNKNOWN) return node_mentions(code, variable);
  const Node *target = flow_target(code);
  if ((target && flow_owner(target) == variable) || (code->kind == NODE_DECLARE && code->var == variable))
    return true;
  for (int k = 0; k < code->kid_count; k++)
    if (flow_assigns(code->kids[k], variable)) return true;
  return false;
}

static bool assigns_any(const Node *code, const Node *expression, const Var *except) {
  if (expression->kind == NODE_VAR) return expression->var != except && flow_assigns(code, expression->var);
  for (int k = 0; k < expression->kid_count; k++)
    if (expression->kids[k] && assigns_any(code, expression->kids[k], except)) return true;
  return false;
}

bool flow_changes_operands(const Node *code, const Node *expression) {
  return assigns_any(code, expression, flow_owner(expression));
}

static bool uses_name(const Node *node, const char *name) {
  if (!node) return false;
  const char *text = node->var ? node->var->name : node->function ? node->function->name : node->name;
  if (text && words_in_text(text, name)) return true;
  for (int k = 0; k < node->kid_count; k++)
    if (uses_name(node->kids[k], name)) return true;
  return false;
}

bool flow_hides(const Node *code, const Node *expression) {
  if (!code) return false;
  if (code->kind == NODE_DECLARE && uses_name(expression, code->var->name)) return true;
  for (int k = 0; k < code->kid_count; k++)
    if (flow_hides(code->kids[k], expression)) return true;
  return false;
}

bool flow_writes_memory(const Node *code) { return summary_of(code).effects & EFFECT_WRITES_MEMORY; }

static bool reads_memory(const Node *node) {
  if (!node) return false;
  if (node->kind == NODE_VAR) return !flow_is_private(node->var);
  if (node->kind == NODE_CALL && !library_call_is_pure(node)) return true;
  if (node->kind == NODE_UNKNOWN || node->op == OP_DEREFERENCE || node->is_arrow ||
      (node->kind == NODE_INDEX && !flow_owner(node)))
    return true;
  for (int k = 0; k < node->kid_count; k++)
    if (reads_memory(node->kids[k])) return true;
  return false;
}

bool flow_kills(const Node *code, const Node *expression) {
  return assigns_any(code, expression, NULL) || flow_holds_macro_code(code) ||
         (reads_memory(expression) && flow_writes_memory(code));
}

bool flow_may_trap(const Node *node) {
  if (node->kind == NODE_BINARY && (node->op == OP_DIV || node->op == OP_REM))
    return node_without_conversions(node->kids[1])->kind != NODE_INTEGER;
  return node->kind == NODE_INDEX || node->kind == NODE_CALL || node->kind == NODE_UNKNOWN ||
         node->kind == NODE_TEXT || node->op == OP_DEREFERENCE ||
         (node->kind == NODE_MEMBER && node->is_arrow);
}

bool flow_is_stable(const Node *expression) {
  return !node_has_effects(expression) && !reads_memory(expression);
}

double flow_literal_value(const Node *node) {
  while (!node->macro && (node->kind == NODE_PAREN || (node->kind == NODE_CAST && node->is_implicit)))
    node = node->kids[0];
  if (node->macro || node->is_macro_fragment || node->is_symbolic) return NAN;
  if (node->kind == NODE_INTEGER) return (double)node->value;
  return node->kind == NODE_FLOAT && isfinite(node->real) ? node->real : NAN;
}

static bool is_real(const Node *node) { return node->type && node->type->kind == TYPE_FLOAT; }

bool flow_may_raise(const Node *code) {
  if (!code || !isnan(flow_literal_value(code))) return false;
  bool computes = code->kind == NODE_BINARY || code->kind == NODE_CAST || code->kind == NODE_CALL ||
                  (flow_target(code) && code->op != OP_NONE);
  for (int k = 0; k < code->kid_count; k++)
    if (flow_may_raise(code->kids[k]) || (computes && (is_real(code) || is_real(code->kids[k])))) return true;
  return false;
}
