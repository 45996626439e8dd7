#include "loopir/refine/pins.h"

#include "loopir/ast/node.h"
#include "loopir/ast/print.h"
#include "loopir/flow/effects.h"

bool is_declared_before(const Region *region, const Var *variable) {
  if (variable->storage == STORAGE_GLOBAL) return true;
  if (!span_contains(region->function->span, variable->where)) return variable->storage != STORAGE_LOCAL;
  return variable->where.begin < region->span.begin;
}

static bool type_may_change(const Node *node) {
  if (!node) return false;
  if (node->macro || node->kind == NODE_MEMBER || (node->var && node->var->type_may_change) ||
      (node->kind == NODE_CAST && !node->is_implicit) ||
      (node->kind == NODE_CALL && !node->function->is_from_system))
    return true;
  if (node->kind == NODE_INDEX) return type_may_change(node->kids[0]);
  for (int k = 0; k < node->kid_count; k++)
    if (type_may_change(node->kids[k])) return true;
  return false;
}

static bool add_pin(Draft *draft, const char *operand, const char *type) {
  if (!operand || !type) return false;
  const char *text = arena_format(draft->arena, "%s_Generic(%s, %s: 1, default: 0)",
                                  draft->region.unit->standard < 2011 ? "__extension__ " : "", operand, type);
  draft_add_pin(draft, node_text(draft->arena, type_integer(4, true), text));
  return true;
}

static bool declares(const Node *code, const Var *variable) {
  if (!code || !node_is_statement(code)) return false;
  for (int k = 0; k < code->kid_count; k++)
    if (declares(code->kids[k], variable)) return true;
  return code->var == variable;
}

typedef struct {
  Draft *draft;
  const Node *code;
  bool failed;
} StandIns;

/* The operand of _Generic is not evaluated, so any value of the right type can stand for a local. */
static const Node *stand_in(const Node *node, void *context) {
  StandIns *s = context;
  Arena *arena = s->draft->arena;
  const Node *zero = node_integer(arena, type_integer(4, true), 0);
  /* Compilers warn of effects that are not evaluated. */
  if (flow_target(node)) return node_rewrite(arena, node->kids[0], stand_in, s);
  if (node->kind == NODE_INDEX) {
    const Node *kids[] = {node_rewrite(arena, node->kids[0], stand_in, s), zero};
    return node_new(arena, NODE_INDEX, node->type, kids, 2);
  }
  if (node->kind != NODE_VAR || is_declared_before(&s->draft->region, node->var)) return NULL;
  /* Its declaration is copied as text, where a macro may come to mean another type than the one spelled here.
   */
  s->failed |= node->var->type_may_change && declares(s->code, node->var);
  bool is_aggregate = node->var->type->kind == TYPE_ARRAY || node->var->type->kind == TYPE_RECORD;
  const char *type = type_declare(arena, node->var->type, is_aggregate ? "(*)" : "");
  s->failed |= !type;
  return node_text(arena, node->type,
                   arena_format(arena, "(%s(%s)1)", is_aggregate ? "*" : "", type ? type : ""));
}

bool pin_expression_type(Draft *draft, const Node *code, const Node *expression) {
  expression = node_without_conversions(expression);
  if (!type_may_change(expression)) return true;
  if (expression->op == OP_COMMA) return false;
  StandIns stand_ins = {draft, code, false};
  const Node *operand = node_rewrite(draft->arena, expression, stand_in, &stand_ins);
  const Type *type = expression->type;
  const char *name = type->kind == TYPE_RECORD ? type_declare(draft->arena, type, "") : type->canonical;
  return !stand_ins.failed &&
         add_pin(draft, node_print_operand(draft->arena, draft->region.unit, operand), name);
}

bool pin_variable_type(Draft *draft, const Var *variable) {
  Arena *arena = draft->arena;
  if (variable->type->kind == TYPE_ARRAY) /* The length too may come from a macro. */
    return add_pin(draft, arena_format(arena, "&%s", variable->name),
                   type_declare(arena, variable->type, "(*)"));
  return !variable->type_may_change ||
         add_pin(draft, variable->name, type_declare(arena, variable->type, ""));
}
