#include "ast/parts.h"

bool node_has_part(const Node *whole, const Node *part) {
  if (!whole || whole == part) return whole != NULL;
  for (int k = 0; k < whole->kid_count; k++)
    if (node_has_part(whole->kids[k], part)) return true;
  return false;
}

bool node_declares(const Node *code, const Var *variable) {
  for (int k = 0; code && k < code->kid_count; k++)
    if (node_declares(code->kids[k], variable)) return true;
  return code && code->kind == NODE_DECLARE && code->var == variable;
}
