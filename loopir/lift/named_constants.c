#include "loopir/lift/named_constants.h"

#include "ast/flow/words.h"
#include "loopir/lift/lifter.h"

#include <stdlib.h>

/* Up to the 3 x 3 x 3 cells of a neighbourhood. A larger constant is more likely a size that other builds
   change, and they keep the fast path if the proof knows it only by name. */
enum { LARGEST_BY_VALUE = 27, MAX_DEFINITION_DEPTH = 4 };

static bool is_assigned_in_file(const Unit *unit, const Var *var) {
  for (int f = 0; f < unit->function_count; f++) {
    const Function *function = unit->functions[f];
    if (words_in_span(unit->source->bytes, function->span, var->name) && node_assigns(function->body, var))
      return true;
  }
  return false;
}

/* A wrong answer only makes the guard fail. */
static const Node *lasting_initializer(const Lifter *l, const Var *var) {
  if (var->type->is_volatile || (var->is_address_taken && !var->type->is_const)) return NULL;
  if (var->storage == STORAGE_LOCAL)
    return table_get(&l->around->assigned, (uintptr_t)var)
               ? NULL
               : table_get(&l->around->initializers, (uintptr_t)var);
  if (!var->initializer || var->type->is_const) return var->initializer;
  return (var->is_internal || var->storage == STORAGE_STATIC) && !is_assigned_in_file(l->unit, var)
             ? var->initializer
             : NULL;
}

typedef struct {
  Lifter *lifter;
  int depth;
} Definition;

static const Node *defined_as(const Node *node, void *context) {
  const Definition *definition = context;
  Lifter *l = definition->lifter;
  /* The user has said that it will be another number. */
  const char *name = node->var ? node->var->name : node->name;
  if (given_size(l->around->options, node->macro) || given_size(l->around->options, name))
    return node_text(l->scratch, node->type, "");
  if (node->kind != NODE_VAR) return NULL;
  const Node *initializer =
      definition->depth < MAX_DEFINITION_DEPTH ? lasting_initializer(l, node->var) : NULL;
  return initializer
             ? node_rewrite(l->scratch, initializer, defined_as, &(Definition){l, definition->depth + 1})
             : node;
}

Value with_named_constant(Lifter *l, const Node *node, Value value) {
  bool is_name = node->macro || node->kind == NODE_VAR || (node->is_symbolic && !names_size(node));
  const LiftOptions *options = l->around->options;
  int64_t constant = 0;
  if (!is_name || (options && options->keeps_constants_named) || value.node != node || value.is_risky ||
      !is_integer(node->type) || poly_is_constant(value.poly) ||
      !constant_value(node_rewrite(l->scratch, node, defined_as, &(Definition){l}), &constant) ||
      llabs(constant) > LARGEST_BY_VALUE || (constant < 0 && !node->type->is_signed))
    return value;
  value.needs = need_both(l, value.needs, need_value(l, node, constant));
  value.poly = poly_constant(l->scratch, constant);
  return value;
}
