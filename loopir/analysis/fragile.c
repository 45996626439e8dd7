#include "loopir/analysis/fragile.h"

#include "ast/flow/summary.h"
#include "ast/node.h"

enum { HAS_SUM = 1, HAS_DIFFERENCE = 2, HAS_BOTH = 3 };

static bool is_product(const Node *node) {
  node = node_without_parens(node);
  return node->kind == NODE_BINARY && node->op == OP_MUL && node->type->kind == TYPE_FLOAT;
}

/* Whether the two products have four variable factors, as the halves of a complex product do. */
static bool pairs_products(const Node *node) {
  for (int k = 0; k < 2; k++) {
    if (!is_product(node->kids[k])) return false;
    for (int factor = 0; factor < 2; factor++) {
      const Node *operand = node_without_conversions(node_without_parens(node->kids[k])->kids[factor]);
      if (operand->kind == NODE_FLOAT || operand->kind == NODE_INTEGER) return false;
    }
  }
  return true;
}

static void find_products(const Node *node, void *context) {
  int *found = context;
  if (node->kind != NODE_BINARY && node->kind != NODE_ASSIGN) return;
  if ((node->op == OP_MUL || node->op == OP_DIV) && node->type->kind == TYPE_COMPLEX) *found = HAS_BOTH;
  if (node->kind == NODE_BINARY && (node->op == OP_ADD || node->op == OP_SUB) && pairs_products(node))
    *found |= node->op == OP_ADD ? HAS_SUM : HAS_DIFFERENCE;
}

Bits fragile_statements(const Region *region) {
  int found[MAX_STATEMENTS] = {0};
  for (int s = 0; s < region->statement_count; s++)
    summary_visit(region->statements[s].body, find_products, &found[s]);
  Bits fragile = 0;
  for (int s = 0; s < region->statement_count; s++)
    for (int t = 0; t < region->statement_count && found[s]; t++)
      if (region->statements[s].loop == region->statements[t].loop && (found[s] | found[t]) == HAS_BOTH)
        fragile |= bit(s);
  return fragile;
}
