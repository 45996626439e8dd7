#include "ast/flow/availability.h"

#include "ast/flow/effects.h"
#include "ast/node.h"

typedef enum { IF_FALSE, IF_TRUE, IF_EITHER } Truth;

static bool holds(const Node *whole, const Node *part) {
  if (!whole || whole == part) return whole != NULL;
  for (int k = 0; !whole->type && k < whole->kid_count; k++)
    if (holds(whole->kids[k], part)) return true;
  return false;
}

/* The index of the kid that holds `part`, or -1. */
static int way_to(const Node *whole, const Node *part) {
  for (int k = 0; k < whole->kid_count; k++)
    if (holds(whole->kids[k], part)) return k;
  return -1;
}

static bool is_first_element(const Node *node, const Var *pointer) {
  if (node->kind == NODE_INDEX) {
    const Node *index = node_without_conversions(node->kids[1]);
    if (index->kind != NODE_INTEGER || index->value || index->macro || index->is_symbolic) return false;
  } else if (node->op != OP_DEREFERENCE && !(node->kind == NODE_MEMBER && node->is_arrow)) {
    return false;
  }
  const Node *operand = node_without_conversions(node->kids[0]);
  return operand->kind == NODE_VAR && operand->var == pointer && !operand->macro && span_exists(node->span);
}

/* Whether an expression that comes out as `truth` has used the element. Another -D may drop a macro's
   argument, so those do not count. */
static bool dereferences(const Node *node, const Var *pointer, Truth truth) {
  if (!node || node->macro || node->argument_uses || node->op == OP_ADDRESS || node->kind == NODE_ASSERT ||
      node->kind == NODE_UNKNOWN || (node->type && node->type->kind == TYPE_ARRAY) ||
      (node->kind == NODE_CAST && node->type->kind == TYPE_VOID))
    return false;
  if (is_first_element(node, pointer)) return true;
  if (node->kind == NODE_PAREN) return dereferences(node->kids[0], pointer, truth);
  bool runs_both =
      (node->op == OP_LOGICAL_AND && truth == IF_TRUE) || (node->op == OP_LOGICAL_OR && truth == IF_FALSE);
  bool branches = node->kind == NODE_CONDITIONAL || node->op == OP_LOGICAL_AND || node->op == OP_LOGICAL_OR;
  for (int k = 0; k < (branches && !runs_both ? 1 : node->kid_count); k++)
    if (dereferences(node->kids[k], pointer, runs_both ? truth : IF_EITHER)) return true;
  return false;
}

/* Whether it may free memory, wait for another thread that does, or be entered by a jump. */
static bool is_barrier(const Node *node) {
  if (!node) return false;
  for (int k = 0; k < node->kid_count; k++)
    if (is_barrier(node->kids[k])) return true;
  return node->kind == NODE_CALL || node->kind == NODE_UNKNOWN || node->kind == NODE_LABEL ||
         node->kind == NODE_CASE || node->has_user_omp || flow_is_macro_code(node) ||
         (node->type && (node->type->is_atomic || node->type->is_volatile));
}

static bool returns(const Node *statement) {
  while (statement && statement->kind == NODE_BLOCK && statement->kid_count && !statement->macro)
    statement = statement->kids[statement->kid_count - 1];
  return statement && statement->kind == NODE_RETURN && span_exists(statement->span) && !statement->macro;
}

static bool after_expression(bool is_used, const Node *expression, const Var *pointer, Truth truth) {
  return !is_barrier(expression) && (is_used || dereferences(expression, pointer, truth));
}

/* Whether the element is known to be there once the statement has completed. */
static bool after_statement(bool is_used, const Node *node, const Var *pointer) {
  if (!node || returns(node)) return is_used || node;
  if (node->macro || node->has_user_omp || !span_exists(node->where)) return false;
  switch (node->kind) {
  case NODE_BLOCK:
  case NODE_DECLARATIONS:
    for (int k = 0; k < node->kid_count; k++) is_used = after_statement(is_used, node->kids[k], pointer);
    return is_used;
  case NODE_DECLARE:
  case NODE_EXPRESSION:
    return !is_barrier(node) && after_expression(is_used, node->kids[0], pointer, IF_EITHER);
  case NODE_IF:
    for (int k = 1; k <= 2; k++) {
      bool at_start = after_expression(is_used, node->kids[0], pointer, k == 1 ? IF_TRUE : IF_FALSE);
      if (!after_statement(at_start, node->kids[k], pointer)) return false;
    }
    return true;
  default: return is_used && !is_barrier(node);
  }
}

bool flow_has_dereferenced(const Node *body, const Node *statement, const Var *pointer) {
  bool is_used = false;
  for (const Node *node = body; node != statement;) {
    int way = way_to(node, statement);
    if (way < 0) return false;
    if (node->kind == NODE_BLOCK)
      for (int k = 0; k < way; k++) is_used = after_statement(is_used, node->kids[k], pointer);
    else if (node->kind == NODE_IF)
      is_used = after_expression(is_used, node->kids[0], pointer, way == 1 ? IF_TRUE : IF_FALSE);
    else
      is_used &= !is_barrier(node);
    node = node->kids[way];
  }
  return is_used;
}

static const Node *value_after(const Node *value, const Node *node, const Var *variable) {
  if (!node) return value;
  if (node->kind == NODE_DECLARE) return node->var == variable ? node->kids[0] : value;
  if (node->kind == NODE_ASSIGN && node->op == OP_NONE && node_assigned_var(node) == variable)
    return node->kids[1];
  if (node->kind != NODE_DECLARATIONS && node->kind != NODE_EXPRESSION && node->op != OP_COMMA)
    return node_assigns(node, variable) ? NULL : value;
  for (int k = 0; k < node->kid_count; k++) value = value_after(value, node->kids[k], variable);
  return value;
}

const Node *flow_likely_value(const Node *body, const Node *statement, const Var *variable) {
  const Node *value = NULL;
  for (const Node *node = body; node != statement;) {
    int way = way_to(node, statement);
    if (way < 0) return NULL;
    for (int k = 0; node->kind == NODE_BLOCK && k < way; k++)
      value = value_after(value, node->kids[k], variable);
    node = node->kids[way];
  }
  return value;
}
