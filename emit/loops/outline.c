#include "emit/loops/outline.h"

#include "ast/flow/liveness.h"
#include "ast/flow/words.h"
#include "ast/print.h"
#include "emit/loops/movable.h"
#include "loopir/in_place.h"

#include <ctype.h>
#include <string.h>

enum { LARGEST_RECORD = 64 };

static bool is_local(const Region *region, const Var *variable) {
  return var_is_automatic(variable) || span_contains(region->function->span, variable->where);
}

typedef struct {
  Code *code;
  const Region *region;
  Variables locals;
  VariableUses passed;
  bool may_restrict;
  Nodes parameters, arguments, loads, stores;
} Outliner;

/* Passing a variable that has no value yet would draw a warning. */
static bool is_set_before(const Node *node, Span region, const Var *variable) {
  for (int k = 0; k < node->kid_count; k++) {
    const Node *kid = node->kids[k];
    if (!kid) continue;
    if (span_contains(kid->where, region)) return is_set_before(kid, region, variable);
    bool surely_runs = node->kind == NODE_BLOCK || (node->kind == NODE_FOR && !k);
    if (!surely_runs || !node_is_statement(kid) || kid->where.end > region.begin) continue;
    for (int d = 0; kid->kind == NODE_DECLARATIONS && d < kid->kid_count; d++)
      if (kid->kids[d]->var == variable && kid->kids[d]->kids[0]) return true;
    if (kid->kind != NODE_DECLARATIONS && node_assigns(kid, variable) &&
        !flow_passage(kid, variable).survives)
      return true;
  }
  return false;
}

static bool has_value(const Region *region, const Var *variable) {
  if (variable->storage != STORAGE_LOCAL || variable->is_address_taken || !span_exists(variable->where))
    return true;
  for (int p = 0; p < region->parameter_count; p++)
    if (node_mentions(region->parameters[p].value.expression, variable)) return true;
  return is_set_before(region->function->body, region->span, variable);
}

static const Var *steady_parameter(const Outliner *o, const char *name, size_t length) {
  const Var *found = NULL;
  for (int l = 0; l < o->locals.count; l++) {
    const Var *local = o->locals.items[l];
    if (strlen(local->name) != length || strncmp(local->name, name, length) != 0) continue;
    if (found || local->storage != STORAGE_PARAMETER || local->type->kind != TYPE_INTEGER ||
        local->is_address_taken || node_assigns(o->region->function->body, local))
      return NULL;
    found = local;
  }
  return found;
}

static bool pass(Outliner *o, VariableUse use);

/* The lengths in `double (*)[n]` are computed again, so they must come from parameters that never change. */
static const char *declare_with_lengths(Outliner *o, const Var *variable, const char *declarator) {
  const char *spelling = variable->type->spelling, *lengths = strchr(spelling, '[');
  if (variable->type_may_change || variable->storage != STORAGE_PARAMETER || variable->type->is_const ||
      !lengths || strpbrk(lengths, "(=") || strstr(lengths, "++") || strstr(lengths, "--"))
    return NULL;
  for (Span rest = {0, (uint32_t)strlen(lengths)}, word; words_next(lengths, &rest, &word);) {
    if (isdigit((unsigned char)lengths[word.begin])) continue;
    const Var *length = steady_parameter(o, lengths + word.begin, word.end - word.begin);
    if (!length || !pass(o, (VariableUse){length, .is_read = true})) return NULL;
  }
  return type_spelling_around(o->code->arena, spelling, declarator);
}

static bool is_base(const Region *region, const Var *variable) {
  for (int a = 0; a < region->array_count; a++)
    if (region->arrays[a].kind != ARRAY_ANYWHERE &&
        node_mentions(region->arrays[a].base.expression, variable))
      return true;
  return false;
}

static bool may_work_in_place(const Region *region, const Var *pointer) {
  for (const Array *array = region->arrays; array < region->arrays + region->array_count; array++)
    if (array_in_place_of(region, array) &&
        (node_mentions(array->base.expression, pointer) || node_mentions(array->in_place_of, pointer)))
      return true;
  return false;
}

static const char *declare_value(Outliner *o, const Var *variable) {
  Arena *arena = o->code->arena;
  const Type *type = variable->type;
  const char *declarator = variable->name, *before = variable->before_name;
  bool follows_star = !before || before[strlen(before) - 1] == '*';
  if (type->kind == TYPE_POINTER && o->may_restrict && !type->is_restrict && follows_star &&
      !may_work_in_place(o->region, variable))
    declarator = arena_format(arena, "%s %s", code_helper(o->code, HELPER_RESTRICT), variable->name);
  if (type->kind == TYPE_ARRAY) {
    /* A typedef of the elements would be lost, and their const with it. */
    bool is_plain = !variable->type_may_change && !type_is_read_only(type);
    return is_plain ? type_declare(arena, type->element, arena_format(arena, "*%s", variable->name)) : NULL;
  }
  const char *declaration = var_declare(arena, variable, declarator);
  return declaration ? declaration : declare_with_lengths(o, variable, declarator);
}

static void add_parameter(Outliner *o, const char *declaration, const Node *argument) {
  Arena *arena = o->code->arena;
  PUSH(arena, o->parameters, node_text(arena, type_other(), declaration));
  PUSH(arena, o->arguments, argument);
}

/* The function works on a copy under the same name, so that the statements keep their spelling. */
static bool pass_result(Outliner *o, const Var *variable) {
  Arena *arena = o->code->arena;
  const char *name = names_fresh(o->code->names, arena_format(arena, "%s_result", variable->name));
  const char *pointer = var_declare(arena, variable, arena_format(arena, "*%s", name));
  if (!pointer || variable->is_register || !has_value(o->region, variable)) return false;
  const Node *own = node_var(arena, variable), *copy = build_name(arena, variable->type, variable->name);
  const Node *result = build_unary(arena, OP_DEREFERENCE, build_name(arena, type_other(), name));
  add_parameter(o, pointer, build_unary(arena, OP_ADDRESS, own));
  PUSH(arena, o->loads, build_declaration(arena, copy, var_declare(arena, variable, variable->name), result));
  PUSH(arena, o->stores, build_statement(arena, build_assign(arena, OP_NONE, result, copy)));
  return true;
}

static bool is_changed(const Region *region, const Var *variable) {
  for (int a = 0; a < region->array_count; a++)
    if (region->arrays[a].variable == variable && array_is_written(region, a)) return true;
  return false;
}

static bool pass(Outliner *o, VariableUse use) {
  const Var *variable = use.variable;
  const Type *type = variable->type;
  if (find_use(o->passed, variable->name)) return true;
  PUSH(o->code->arena, o->passed, use);
  if (use.is_addressed || variable->storage == STORAGE_THREAD || type->is_volatile || type->is_atomic ||
      type->kind == TYPE_OTHER)
    return false;
  if (type->kind == TYPE_RECORD &&
      (type->size > LARGEST_RECORD || variable->is_address_taken || is_changed(o->region, variable)))
    return false;
  if (use.is_written) return type->kind != TYPE_RECORD && pass_result(o, variable);
  const char *declaration =
      type->kind == TYPE_ARRAY || has_value(o->region, variable) ? declare_value(o, variable) : NULL;
  if (declaration) add_parameter(o, declaration, node_var(o->code->arena, variable));
  return declaration != NULL;
}

/* In the order of the user's own declarations, and then what was generated. */
static bool pass_all(Outliner *o, VariableUses uses) {
  for (int l = 0; l < o->locals.count; l++) {
    const VariableUse *use = find_use(uses, o->locals.items[l]->name);
    if (use && use->variable == o->locals.items[l] && !pass(o, *use)) return false;
  }
  for (int u = 0; u < uses.count; u++)
    if (is_local(o->region, uses.items[u].variable) && !pass(o, uses.items[u])) return false;
  return true;
}

static const Node *definition(Outliner *o, const char *name, const Node *body, bool may_fail) {
  Arena *arena = o->code->arena;
  Nodes statements = o->loads;
  for (int k = 0; k < body->kid_count; k++) PUSH(arena, statements, body->kids[k]);
  for (int s = 0; s < o->stores.count; s++) PUSH(arena, statements, o->stores.items[s]);
  if (may_fail) PUSH(arena, statements, build_return(arena, build_int(arena, 1)));
  if (!o->parameters.count) PUSH(arena, o->parameters, node_text(arena, type_other(), "void"));
  const char *pattern =
      arena_format(arena, "%s %s `0 `1", code_helper(o->code, HELPER_OUTLINED), may_fail ? "int" : "void");
  return build_form(
      arena, NULL, PRECEDENCE_COMMA, pattern,
      NODES(build_call(arena, type_other(), name, o->parameters), build_block(arena, statements)));
}

/* Later nests of a function are told apart by their loops' numbers, so that no name depends on another nest.
 */
static const char *outlined_name(Code *code, const Region *region) {
  int number = region->loops[0]->number;
  const char *suffix = number > 1 ? arena_format(code->arena, "_%d", number) : "";
  return names_fresh(code->names, arena_format(code->arena, "%s_fast%s", region->function->name, suffix));
}

bool outline(Code *code, const Region *region, const Node *body, bool may_fail, Outlined *outlined) {
  Outliner o = {code, region, locals_before(code->arena, region), .may_restrict = true};
  VariableUses uses = free_variables(code->arena, body);
  /* The guard has shown that the arrays are apart, which says nothing of a pointer that leads to none. */
  for (int u = 0; u < uses.count; u++) {
    const VariableUse *use = &uses.items[u];
    bool is_trial = use->variable->is_generated && use->variable->type->element == type_other();
    if (use->variable->type->kind == TYPE_POINTER && !is_trial)
      o.may_restrict &= !use->is_written && is_base(region, use->variable);
  }
  if (code_hides_local(code->arena, region, body, uses) || !pass_all(&o, uses)) return false;
  outlined->name = outlined_name(code, region);
  outlined->call = build_call(code->arena, type_int(), outlined->name, o.arguments);
  outlined->definition = definition(&o, outlined->name, body, may_fail);
  return true;
}
