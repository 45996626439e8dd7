#include "loopir/lift/safe_loads.h"

#include "ast/flow/availability.h"

static const Path *first_path(const Path *path) {
  while (path->parent) path = path->parent;
  return path;
}

static bool is_used_before(const Lifter *l, const Var *pointer) {
  const Region *place = l->around->replaced ? l->around->replaced : l->place;
  const Function *function = place->function;
  /* Another build may skip what stands under an #if. */
  return var_is_automatic(pointer) && !pointer->is_address_taken &&
         !table_get(&l->around->assigned, (uintptr_t)pointer) &&
         !span_has_directive(l->unit, (Span){function->span.begin, place->span.begin}) &&
         flow_has_dereferenced(function->body, place->roots[0], pointer);
}

/* Where the first element behind `pointer` is known to exist, or NULL. */
static const Path *element_path(Lifter *l, const Node *pointer) {
  pointer = node_without_conversions(pointer);
  if (pointer->kind != NODE_VAR || pointer->macro || pointer->type->kind != TYPE_POINTER) return NULL;
  if (is_used_before(l, pointer->var)) return first_path(l->state.path);
  for (int id = 0; id < l->invariants.count; id++)
    if (node_equal(symbol_at(l, id)->node, pointer)) return base_of_pointer(l, id)->touched_on;
  return NULL;
}

/* The narrower of two paths, if one lies within the other. */
static const Path *within_both(const Path *a, const Path *b) {
  if (!a || !b) return NULL;
  const Path *common = path_common(a, b);
  return common == a ? b : common == b ? a : NULL;
}

static const Path *safe_path(Lifter *l, const Node *node) {
  if (node->macro || node->is_macro_fragment) return NULL;
  switch (node->kind) {
  case NODE_VAR:
  case NODE_INTEGER:
  case NODE_FLOAT: return first_path(l->state.path);
  case NODE_MEMBER: return node->is_arrow ? element_path(l, node->kids[0]) : NULL;
  case NODE_UNARY:
    if (node->op == OP_DEREFERENCE) return element_path(l, node->kids[0]);
    if (node->op != OP_NOT) return NULL;
    break;
  case NODE_BINARY:
    if (node->op < OP_LT || may_raise_flags(node)) return NULL;
    break;
  case NODE_CAST:
    if (may_raise_flags(node) || node->kids[0]->type->kind == TYPE_ARRAY) return NULL;
    break;
  case NODE_PAREN:
  case NODE_CONDITIONAL: break;
  default: return NULL;
  }
  const Path *path = first_path(l->state.path);
  for (int k = 0; k < node->kid_count; k++) path = within_both(path, safe_path(l, node->kids[k]));
  return path;
}

const Path *weakest_safe_path(Lifter *l, const Node *expression, const Path *known) {
  const Path *path = safe_path(l, expression);
  return path && (!known || path_common(path, known) == path) ? path : known;
}
