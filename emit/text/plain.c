#include "emit/text/plain.h"

#include "ast/build.h"
#include "emit/loops/uses.h"

typedef struct {
  Arena *arena;
  Span region;
  LIST(const Var *) variables;
  LIST(const Function *) callees; /* static ones, which inlining could leave unused */
} OuterLocals;

static void collect_callee(OuterLocals *locals, const Function *callee) {
  for (int f = 0; f < locals->callees.count; f++)
    if (locals->callees.items[f] == callee) return;
  if (callee->is_static && !callee->is_from_system) PUSH(locals->arena, locals->callees, callee);
}

static bool collect_outer_local(const Node *node, void *context) {
  OuterLocals *locals = context;
  if (node->kind == NODE_CALL) collect_callee(locals, node->function);
  if (node->kind != NODE_VAR || !span_exists(node->var->where) ||
      span_contains(locals->region, node->var->where) || node->var->storage == STORAGE_GLOBAL ||
      node->var->storage == STORAGE_THREAD)
    return true;
  for (int v = 0; v < locals->variables.count; v++)
    if (locals->variables.items[v] == node->var) return true;
  PUSH(locals->arena, locals->variables, node->var);
  return true;
}

static bool declares(const Node *block) {
  for (int k = 0; k < block->kid_count; k++)
    if (block->kids[k]->kind == NODE_DECLARATIONS) return true;
  return false;
}

const Node *plain_statements(Arena *arena, const Region *region, const Node *loops, bool in_block) {
  OuterLocals locals = {arena, region->span};
  for (int r = 0; r < region->root_count; r++) {
    const Node *root = region->roots[r];
    node_visit(root->original ? root->original : root, collect_outer_local, &locals);
  }
  Nodes statements = {0};
  for (int f = 0; f < locals.callees.count; f++) {
    const char *name = locals.callees.items[f]->name;
    if (!mentions_name(loops, name))
      PUSH(arena, statements, build_discard(arena, build_name(arena, type_other(), name)));
  }
  VariableUses uses = free_variables(arena, loops);
  for (int v = 0; v < locals.variables.count; v++) {
    const VariableUse *use = find_use(uses, locals.variables.items[v]->name);
    if (!use || !use->is_read)
      PUSH(arena, statements, build_discard(arena, node_var(arena, locals.variables.items[v])));
  }
  if (declares(loops)) PUSH(arena, statements, loops);
  for (int k = 0; !declares(loops) && k < loops->kid_count; k++) PUSH(arena, statements, loops->kids[k]);
  const Node *block = build_block(arena, statements);
  return in_block ? block : build_block(arena, NODES(block));
}
