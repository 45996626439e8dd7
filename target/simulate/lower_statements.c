#include "target/simulate/lowerer.h"

#include "ast/rewrite/blocks.h"
#include "emit/runtime/helpers.h"

#include <string.h>

static bool is_aggregate(const Type *type) { return type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD; }

static void initialize(Lowerer *l, Home home, const Type *type, const Node *value);

static void initialize_members(Lowerer *l, Home home, const Type *type, const Node *list) {
  for (int k = 0; k < list->kid_count; k++) {
    const Field *field = k < type->field_count ? &type->fields[k] : NULL;
    const Type *member = field ? field->type : type->element;
    const Node *value = list->kids[k], *bare = node_without_conversions(value);
    if (list->kid_count == 1 && bare->kind == NODE_INTEGER && !bare->value) return;
    if (!member || (field && field->is_bit_field) ||
        (is_aggregate(member) && value->kind != NODE_INIT_LIST)) {
      cannot_lower(l, "an initializer with bit-fields or without all its braces");
      return;
    }
    Home place = home;
    place.offset += (uint64_t)(field ? field->offset : k * member->size);
    initialize(l, place, member, value);
  }
}

static void initialize(Lowerer *l, Home home, const Type *type, const Node *value) {
  if (!is_aggregate(type)) {
    write_home(l, home, scalar_of(l, type), lower_converted(l, value, type));
  } else if (value->kind == NODE_INIT_LIST) {
    initialize_members(l, home, type, value);
  } else {
    Operand from = address_of(l, lower_place(l, value));
    add_block_move(l, address_of(l, home), &from, constant(0), size_of(l, type));
  }
}

static void lower_declaration(Lowerer *l, const Var *variable, const Node *value) {
  if (variable->storage != STORAGE_LOCAL) return;
  Home home = allot_variable(l, variable);
  if (value && value->kind == NODE_INIT_LIST && is_aggregate(variable->type))
    add_block_move(l, address_of(l, home), NULL, constant(0), size_of(l, variable->type));
  if (value) initialize(l, home, variable->type, value);
}

static void lower_if(Lowerer *l, const Node *node) {
  int otherwise = new_label(l), end = new_label(l);
  lower_branch(l, node->kids[0], false, otherwise);
  lower_statement(l, node->kids[1]);
  if (node->kids[2]) add_jump(l, end);
  place_label(l, otherwise);
  lower_statement(l, node->kids[2]);
  place_label(l, end);
}

void lower_loop_body(Lowerer *l, const Node *body, int break_label) {
  int outer_break = l->break_label, outer_continue = l->continue_label;
  l->break_label = break_label;
  l->continue_label = new_label(l);
  lower_statement(l, body);
  place_label(l, l->continue_label);
  l->break_label = outer_break;
  l->continue_label = outer_continue;
}

static bool is_invariant(Lowerer *l, const Node *node, const Node *loop) {
  if (node->kind == NODE_VAR)
    return !node_assigns(loop, node->var) && !home_of_variable(l, node->var).is_in_memory;
  for (int k = 0; k < node->kid_count; k++)
    if (!node->kids[k] || !is_invariant(l, node->kids[k], loop)) return false;
  return node->kind == NODE_INTEGER || node->kind == NODE_PAREN || node->kind == NODE_CAST ||
         node->kind == NODE_BINARY || node->kind == NODE_CONDITIONAL || node->op == OP_NEGATE;
}

/* Like any compiler, this computes a bound that the loop does not change only once. */
static const Node *with_bound_hoisted(Lowerer *l, const Node *condition, const Node *loop) {
  if (!condition || loop->kind == NODE_DO || condition->kind != NODE_BINARY || !op_compares(condition->op) ||
      node_contains(loop, NODE_LABEL) || node_contains(loop, NODE_CASE) ||
      !is_invariant(l, condition->kids[1], loop))
    return condition;
  const Type *type = condition->kids[1]->type;
  Operand value = lower_value(l, condition->kids[1]);
  if (is_constant(value)) return condition;
  const Var *bound = var_new(l->arena, "bound", type);
  set_home(l, bound, (Home){.reg = value.reg});
  return node_binary(l->arena, condition->op, condition->type, condition->kids[0], node_var(l->arena, bound));
}

/* The test stands before the loop and at its end, so that an iteration takes one jump. */
static void lower_loop(Lowerer *l, const Node *loop, const Node *condition, const Node *step,
                       const Node *body) {
  int top = new_label(l), end = new_label(l);
  condition = with_bound_hoisted(l, condition, loop);
  if (condition && loop->kind != NODE_DO) lower_branch(l, condition, false, end);
  place_label(l, top);
  lower_loop_body(l, body, end);
  if (step) lower_effects(l, step);
  if (condition)
    lower_branch(l, condition, true, top);
  else
    add_jump(l, top);
  place_label(l, end);
}

static int label_for(Lowerer *l, uint64_t key) {
  const int *label = table_get(&l->named_labels, key);
  if (label) return *label;
  int fresh = new_label(l);
  table_put(l->arena, &l->named_labels, key, COPY(l->arena, int, &fresh));
  return fresh;
}

/* Tests the cases in turn, and returns the label of `default`, or else `otherwise`. */
static int test_cases(Lowerer *l, const Node *node, const Type *type, Operand value, int otherwise) {
  if (!node || node->kind == NODE_SWITCH) return otherwise;
  if (node->kind == NODE_CASE && !node->kids[0]) otherwise = label_for(l, (uintptr_t)node);
  if (node->kind == NODE_CASE && node->kids[0])
    add_branch(l, add_binary(l, OP_EQ, scalar_of(l, type), value, lower_converted(l, node->kids[0], type)),
               true, label_for(l, (uintptr_t)node));
  for (int k = 0; k < node->kid_count; k++) otherwise = test_cases(l, node->kids[k], type, value, otherwise);
  return otherwise;
}

static void lower_switch(Lowerer *l, const Node *node) {
  int outer_break = l->break_label, end = l->break_label = new_label(l);
  add_jump(l, test_cases(l, node->kids[1], node->kids[0]->type, lower_value(l, node->kids[0]), end));
  lower_statement(l, node->kids[1]);
  place_label(l, end);
  l->break_label = outer_break;
}

static void lower_return(Lowerer *l, const Node *value) {
  int reg = NO_REGISTER;
  if (value && l->function->result->kind == TYPE_VOID)
    lower_effects(l, value);
  else if (value)
    reg = in_register(l, lower_converted(l, value, l->function->result));
  add_instruction(l, CODE_RETURN, reg, NO_REGISTER);
}

static void lower_expression_statement(Lowerer *l, const Node *expression) {
  int first = l->body.count;
  lower_effects(l, expression);
  bool is_helper = !strncmp(l->function->name, HELPER_PREFIX, strlen(HELPER_PREFIX));
  if (l->body.count > first && !is_helper) l->body.items[l->body.count - 1].ends_statement = true;
}

/* Register tiles hold an `asm` without instructions. */
static bool is_empty_assembly(const Lowerer *l, const Node *node) {
  return !strcmp(node->name, "inline assembly") &&
         strstr(source_text(l->arena, l->excerpt->unit->source, node->where), HELPER_PREFIX "keep_loop");
}

void lower_bare_statement(Lowerer *l, const Node *node) {
  const Node *const *kids = node->kids;
  switch (node->kind) {
  case NODE_EXPRESSION: lower_expression_statement(l, kids[0]); break;
  case NODE_ASSERT: lower_effects(l, node); break;
  case NODE_DECLARE: lower_declaration(l, node->var, kids[0]); break;
  case NODE_DECLARATIONS:
  case NODE_BLOCK:
    for (int k = 0; k < node->kid_count; k++) lower_statement(l, kids[k]);
    break;
  case NODE_IF: lower_if(l, node); break;
  case NODE_FOR:
    if (kids[0] && kids[0]->kind == NODE_EXPRESSION)
      lower_effects(l, kids[0]->kids[0]);
    else
      lower_statement(l, kids[0]);
    lower_loop(l, node, kids[1], kids[2], kids[3]);
    break;
  case NODE_WHILE:
  case NODE_DO: lower_loop(l, node, kids[0], NULL, kids[1]); break;
  case NODE_SWITCH: lower_switch(l, node); break;
  case NODE_CASE:
  case NODE_LABEL:
    place_label(l, label_for(l, node->kind == NODE_CASE ? (uintptr_t)node : hash_string(node->name)));
    lower_statement(l, kids[node->kid_count - 1]);
    break;
  case NODE_GOTO: add_jump(l, label_for(l, hash_string(node->name))); break;
  case NODE_BREAK: add_jump(l, l->break_label); break;
  case NODE_CONTINUE: add_jump(l, l->continue_label); break;
  case NODE_RETURN: lower_return(l, kids[0]); break;
  case NODE_EMPTY: break;
  default:
    if (!is_empty_assembly(l, node))
      cannot_lower(l, arena_format(l->arena, "a construct that is not understood (%s)", node->name));
  }
}

void lower_statement(Lowerer *l, const Node *node) {
  if (!node || l->has_failed) return;
  Span outer = l->context.where;
  if (span_exists(node->where)) l->context.where = node->where;
  if (!lower_directive(l, node)) lower_bare_statement(l, node);
  l->context.where = outer;
}
