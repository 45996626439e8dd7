#include "loopir/lift/pins.h"

#include "ast/flow/effects.h"
#include "ast/flow/words.h"
#include "ast/node.h"
#include "ast/print.h"

#include <string.h>

bool is_declared_before(const Region *region, const Var *variable) {
  for (int n = 0; n < region->generated_name_count; n++)
    if (!strcmp(region->generated_names[n], variable->name)) return false;
  if (!span_contains(region->function->span, variable->where)) return !var_is_automatic(variable);
  return variable->where.begin < region->span.begin;
}

static bool is_spelled_plainly(const Type *type) { return !strcmp(type->spelling, type->canonical); }

/* The tree does not say how a result type was written, so this looks for a macro before the function's name.
 */
static bool result_may_change(const Unit *unit, const Function *function) {
  if (function->is_from_system) return false;
  if (!is_spelled_plainly(function->result)) return true;
  const char *bytes = unit->source->bytes;
  for (Span rest = function->span, word; words_next(bytes, &rest, &word);) {
    char name[64] = "";
    if (word.end - word.begin < sizeof name) memcpy(name, bytes + word.begin, word.end - word.begin);
    if (!name[0] || table_get(&unit->macros, hash_string(name))) return true;
    if (!strcmp(name, function->name)) return false;
  }
  return true;
}

static bool type_may_change(const Unit *unit, const Node *node) {
  if (!node) return false;
  if (node->macro || node->is_macro_fragment || (node->var && node->var->type_may_change) ||
      (node->field && node->field->type_may_change))
    return true;
  if (node->kind == NODE_CAST && !node->is_implicit) return node->name || !is_spelled_plainly(node->type);
  if (node->kind == NODE_CALL && !node->function->is_from_system)
    return result_may_change(unit, node->function);
  if (node->kind == NODE_INDEX) return type_may_change(unit, node->kids[0]);
  for (int k = 0; k < node->kid_count; k++)
    if (type_may_change(unit, node->kids[k])) return true;
  return false;
}

typedef struct {
  Arena *arena;
  const Region *region;
  bool failed;
} StandIns;

/* The operand of _Generic is not evaluated, so any value of the right type can stand for a local. */
static const Node *stand_in(const Node *node, void *context) {
  StandIns *s = context;
  Arena *arena = s->arena;
  /* Compilers warn of effects that are not evaluated. */
  if (flow_target(node)) return node_rewrite(arena, node->kids[0], stand_in, s);
  if (node->kind == NODE_INDEX) {
    const Node *kids[] = {node_rewrite(arena, node->kids[0], stand_in, s),
                          node_integer(arena, type_integer(4, true), 0)};
    return node_new(arena, NODE_INDEX, node->type, kids, 2);
  }
  bool is_addressed = node->op == OP_ADDRESS;
  const Var *variable = is_addressed ? node_without_parens(node->kids[0])->var : node->var;
  if (!variable || is_declared_before(s->region, variable)) return NULL;
  bool is_aggregate = variable->type->kind == TYPE_ARRAY || variable->type->kind == TYPE_RECORD;
  const char *type = var_declare(arena, variable, is_aggregate || is_addressed ? "*" : "");
  s->failed |= !type;
  return node_text(
      arena, node->type,
      arena_format(arena, "(%s(%s)1)", is_aggregate && !is_addressed ? "*" : "", type ? type : ""));
}

const char *type_pin(Arena *arena, const Region *region, const Node *expression) {
  if (!type_may_change(region->unit, expression)) return "";
  StandIns stand_ins = {arena, region, false};
  const char *operand =
      node_print_operand(arena, region->unit, node_rewrite(arena, expression, stand_in, &stand_ins));
  const Type *type = expression->type;
  const char *name = type->kind == TYPE_RECORD ? type_declare(arena, type, "") : type->canonical;
  if (stand_ins.failed || !operand || !name || strstr(name, "(unnamed") || !type_declare(arena, type, ""))
    return NULL;
  return arena_format(arena, "%s_Generic(%s, %s: 1, default: 0)",
                      region->unit->standard < 2011 ? "__extension__ " : "", operand, name);
}
