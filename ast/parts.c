#include "ast/parts.h"

#include "ast/node.h"

bool node_has_part(const Node *whole, const Node *part) {
  if (!whole || whole == part) return whole != NULL;
  for (int k = 0; k < whole->kid_count; k++)
    if (node_has_part(whole->kids[k], part)) return true;
  return false;
}

bool node_has_equal_part(const Node *whole, const Node *part) {
  for (int k = 0; whole && k < whole->kid_count; k++)
    if (node_has_equal_part(whole->kids[k], part)) return true;
  return whole && node_equal(whole, part);
}

bool node_declares(const Node *code, const Var *variable) {
  for (int k = 0; code && k < code->kid_count; k++)
    if (node_declares(code->kids[k], variable)) return true;
  return code && code->kind == NODE_DECLARE && code->var == variable;
}
