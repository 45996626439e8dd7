#include "ast/flow/sharing.h"

#include "ast/node.h"
#include "ast/openmp.h"
#include "ast/parts.h"

#include <string.h>

static bool gives_own_copy(const OmpDirective *directive, const Var *variable) {
  for (int v = 0; v < directive->variables.count; v++) {
    const OmpVariable *listed = &directive->variables.items[v];
    bool shares_memory = listed->sharing == SHARING_FIRSTPRIVATE && variable->type->kind == TYPE_POINTER;
    if (listed->sharing != SHARING_SHARED && !shares_memory && !strcmp(listed->name, variable->name))
      return true;
  }
  return false;
}

static const Node *kid_around(const Node *node, Span place) {
  for (int k = 0; k < node->kid_count; k++)
    if (node->kids[k] && span_contains(node->kids[k]->where, place)) return node->kids[k];
  return NULL;
}

bool flow_is_shared_by_threads(const Function *function, Span place, const Var *variable) {
  bool is_shared = false;
  for (const Node *node = function->body; node && !span_contains(place, node->where);
       node = kid_around(node, place)) {
    if (!node->has_user_omp) continue;
    if (node->directive->shares_locals) is_shared = !node_declares(node, variable);
    is_shared &= !gives_own_copy(node->directive, variable);
  }
  return is_shared;
}

bool flow_is_task_with(const Node *node, const Var *variable) {
  return node->has_user_omp && (node->directive->is_deferred || node->directive->is_opaque) &&
         node_mentions(node, variable) && !node_declares(node, variable) &&
         !gives_own_copy(node->directive, variable);
}

bool flow_has_task_with(const Node *code, const Var *variable) {
  if (!code || code->type) return false;
  for (int k = 0; k < code->kid_count; k++)
    if (flow_has_task_with(code->kids[k], variable)) return true;
  return flow_is_task_with(code, variable);
}
