#include "ast/flow/anticipation.h"

#include "ast/flow/effects.h"
#include "ast/node.h"

typedef enum { BLOCKS, PASSES, COMPUTES } Outcome;

int flow_certain_operands(const Node *expression) {
  if (expression->kind == NODE_ASSERT || expression->kind == NODE_UNKNOWN) return 0;
  bool is_sequenced = expression->kind == NODE_CONDITIONAL ||
                      (expression->kind == NODE_BINARY && expression->op >= OP_LOGICAL_AND);
  return is_sequenced ? 1 : expression->kid_count;
}

bool flow_is_opaque(const Node *node) {
  return node->macro || node->kind == NODE_INDEX || node->kind == NODE_ASSERT || node->kind == NODE_UNKNOWN ||
         (node->type && node->type->kind == TYPE_POINTER);
}

bool flow_kills_midway(const Node *full, const Node *value) {
  if (full->kind != NODE_ASSIGN) return flow_kills(full, value);
  return flow_kills(full->kids[0], value) || flow_kills(full->kids[1], value);
}

static bool computes(const Node *expression, const Node *value) {
  if (!expression || flow_is_opaque(expression)) return false;
  for (int k = 0; k < flow_certain_operands(expression); k++)
    if (computes(expression->kids[k], value)) return true;
  return node_equal(expression, value);
}

static bool may_not_finish(const Node *node) {
  if (!node) return false;
  for (int k = 0; k < node->kid_count; k++)
    if (may_not_finish(node->kids[k])) return true;
  return node->kind == NODE_ASSERT || node->kind == NODE_UNKNOWN ||
         (node->kind == NODE_CALL && !node->function->is_from_system);
}

static Outcome expression_outcome(const Node *full, const Node *value) {
  if (!full) return PASSES;
  if (may_not_finish(full) || flow_kills_midway(full, value)) return BLOCKS;
  return computes(full, value) ? COMPUTES : flow_kills(full, value) ? BLOCKS : PASSES;
}

static Outcome list_outcome(const Node *const *statements, int count, const Node *value);

static Outcome outcome(const Node *statement, const Node *value) {
  if (!statement) return PASSES;
  if (flow_is_macro_code(statement)) return BLOCKS;
  if (statement->kind == NODE_BLOCK || statement->kind == NODE_DECLARATIONS)
    return list_outcome(statement->kids, statement->kid_count, value);
  if (statement->kind != NODE_EXPRESSION && statement->kind != NODE_DECLARE && statement->kind != NODE_IF)
    return BLOCKS;
  if (statement->kind == NODE_DECLARE && node_mentions(value, statement->var)) return BLOCKS;
  Outcome first = expression_outcome(statement->kids[0], value);
  if (first != PASSES || statement->kind != NODE_IF) return first;
  Outcome then = outcome(statement->kids[1], value), otherwise = outcome(statement->kids[2], value);
  return then < otherwise ? then : otherwise;
}

static Outcome list_outcome(const Node *const *statements, int count, const Node *value) {
  Outcome result = PASSES;
  for (int s = 0; s < count && result == PASSES; s++) result = outcome(statements[s], value);
  return result;
}

bool flow_anticipates(const Node *const *statements, int count, const Node *value) {
  return list_outcome(statements, count, value) == COMPUTES;
}
