/* What a region declares and assigns, and the names that must change when declarations move. */
#include "ast/flow/words.h"
#include "ast/print.h"
#include "loopir/lift/lifter.h"

#include <string.h>

typedef struct {
  int inside; /* how many variables of the region have the name */
  bool is_outer;
} NameUse;

static bool spells(const Node *node, const char *name) {
  return node->kind == NODE_INTEGER && node->is_symbolic && words_in_text(node->name, name);
}

bool names_var(const Node *node, const Var *var) {
  if (!node) return false;
  if (node->var == var || spells(node, var->name)) return true;
  for (int k = 0; k < node->kid_count; k++)
    if (names_var(node->kids[k], var)) return true;
  return false;
}

static const Var *renamed(Lifter *l, const Var *var) {
  if (!knows_lesson(l, LESSON_RENAMED, (uintptr_t)var)) return var;
  const Var *known = table_get(&l->renamings, (uintptr_t)var);
  if (known) return known;
  /* The real variable must take the stores, if there are any. */
  if (knows_lesson(l, LESSON_STORED, (uintptr_t)var) && !knows_lesson(l, LESSON_INSIDE, (uintptr_t)var))
    return var;
  Var *copy = COPY(l->arena, Var, var);
  copy->name = generate_var(l, var->name, var->type)->name;
  table_put(l->scratch, &l->renamings, (uintptr_t)var, copy);
  table_put(l->scratch, &l->originals, (uintptr_t)copy, var);
  return copy;
}

static const Node *rename_node(const Node *node, void *context) {
  Lifter *l = context;
  /* Without NDEBUG its text would use variables that no tree shows. */
  if (node->kind == NODE_ASSERT && (!node->kid_count || !node->kids[0])) {
    l->lacks_asserts = true;
    return node->type ? node_text(l->arena, node->type, "((void)0)")
                      : node_new(l->arena, NODE_EMPTY, NULL, NULL, 0);
  }
  const Var *var = node->var ? renamed(l, node->var) : NULL;
  if (var == node->var) return NULL;
  Node *copy = COPY(l->arena, Node, node);
  copy->var = var;
  copy->span = (Span){0};
  copy->original = NULL;
  /* Its declarator, as it was spelled, holds the old name. */
  if (node->kind == NODE_DECLARE) copy->specifiers = NULL;
  if (node->kind == NODE_DECLARE && node->kid_count) {
    const Node *initializer = node_rewrite(l->arena, node->kids[0], rename_node, l);
    copy->kids = COPY(l->arena, const Node *, &initializer);
  }
  if (node->macro)
    give_up(l, REASON_UNSUPPORTED, node, "the macro `%s` hides a variable that needs a new name",
            node->macro);
  return copy;
}

static NameUse *name_use(Lifter *l, const char *name) {
  NameUse *use = table_get(&l->name_uses, hash_string(name));
  if (!use) table_put(l->scratch, &l->name_uses, hash_string(name), use = NEW(l->scratch, NameUse));
  return use;
}

static bool take_stock(const Node *node, void *context) {
  Lifter *l = context;
  if (node->kind == NODE_DECLARE) {
    Variable *variable = variable_of(l, node->var);
    variable->is_inside = true;
    learn_lesson(l, LESSON_INSIDE, variable_key(variable));
    name_use(l, node->var->name)->inside++;
  } else if (node->kind == NODE_VAR) {
    if (!variable_of(l, node->var)->is_inside) name_use(l, node->var->name)->is_outer = true;
  } else if (is_store(node)) {
    const Var *var = stored_var(node->kids[0]);
    if (var) variable_of(l, var)->write_count++;
  } else if (node->function) {
    name_use(l, node->function->name)->is_outer = true;
  } else if (node->kind == NODE_INTEGER && node->is_symbolic) {
    name_use(l, node->name)->is_outer = true;
    PUSH(l->scratch, l->sizes, node);
  }
  return spend_effort(l, 1);
}

const Node *const *survey_roots(Lifter *l, const Node *const *roots, int count) {
  const Node **copies = NEW_ARRAY(l->arena, const Node *, count);
  for (int r = 0; r < count; r++) {
    copies[r] = node_rewrite(l->arena, roots[r], rename_node, l);
    node_visit(copies[r], take_stock, l);
  }
  for (int v = 0; v < l->variable_list.count; v++) {
    const Variable *variable = l->variable_list.items[v];
    for (int s = 0; s < l->sizes.count && variable->is_inside && variable->var != variable->original; s++)
      if (spells(l->sizes.items[s], variable->original->name))
        give_up(l, REASON_UNSUPPORTED, l->sizes.items[s], "`%s` mentions a name that is declared twice",
                l->sizes.items[s]->name);
  }
  return copies;
}

static bool is_in_scope(const Lifter *l, const Variable *variable) {
  for (const Slot *slot = l->state.slots; slot && slot < l->state.slots + l->state.slot_count; slot++)
    if (slot->variable && slot->variable != variable &&
        !strcmp(slot->variable->var->name, variable->var->name))
      return true;
  return false;
}

void claim_name(Lifter *l, Variable *variable) {
  NameUse *use = name_use(l, variable->var->name);
  if (variable->has_name) return;
  variable->has_name = true;
  if (!use->is_outer && !(variable->is_temporary ? use->inside > 1 : is_in_scope(l, variable))) return;
  learn_lesson(l, LESSON_RENAMED, variable_key(variable));
  use->inside--;
}

bool can_redeclare(Lifter *l, const Var *var) {
  return var->type->size && !var->type->is_volatile && !var->type->is_atomic &&
         !type_has_const_part(var->type) && var_declare(l->arena, var, var->name);
}
