#include "loopir/analysis/selects.h"

#include "ast/build.h"
#include "ast/flow/anticipation.h"
#include "ast/flow/effects.h"
#include "ast/flow/library.h"
#include "ast/print.h"
#include "ast/rewrite/blocks.h"
#include "loopir/analysis/conditions.h"
#include "loopir/analysis/square_roots.h"

#include <math.h>
#include <string.h>

/* Throughout, a mask is an int of 0 or 1 without effects, and NULL stands for one that always holds. */

/* A variable to which the new code has given a value, which is zero wherever `mask` fails. */
typedef struct {
  const Var *variable;
  const Node *mask;
} Defined;

typedef struct {
  Arena *arena;
  const Body *body;
  int index;
  const Statement *statement;
  const SelectNames *names;
  Selects result;
  Nodes statements; /* of the open block */
  LIST(Defined) defined;
  const Node *gate, *gate_mask; /* the last in that block; see conditional_load */
  LIST(const char *) stems;     /* of the variables so far */
  bool has_failed;
} Converter;

static const Node *fail(Converter *c, const Node *node) {
  c->has_failed = true;
  return node;
}

static void put(Converter *c, const Node *statement) { PUSH(c->arena, c->statements, statement); }

static bool is_float(const Node *node) { return node->type && node->type->kind == TYPE_FLOAT; }

static bool is_comparison(const Node *node) { return node->op >= OP_LT && node->op <= OP_NE; }

static bool is_logical(const Node *node) {
  return node->op == OP_LOGICAL_AND || node->op == OP_LOGICAL_OR || node->op == OP_NOT;
}

static bool is_literal(const Node *node) { return !isnan(flow_literal_value(node)); }

static bool may_raise_under_condition(const Node *node) {
  if (!node) return false;
  int certain = node->kind == NODE_IF ? 1 : node->type ? flow_certain_operands(node) : node->kid_count;
  for (int k = 0; k < node->kid_count; k++)
    if (k < certain ? may_raise_under_condition(node->kids[k]) : flow_may_raise(node->kids[k])) return true;
  return false;
}

static bool find_effect(const Node *node, void *found) {
  *(bool *)found |=
      flow_target(node) || node->op == OP_COMMA || node->kind == NODE_UNKNOWN || node->kind == NODE_ASSERT ||
      (node->kind == NODE_CALL && !library_call_is_pure(node)) ||
      (node->type && (node->type->is_volatile || node->type->kind == TYPE_COMPLEX)) ||
      (is_float(node) && node->type->size != sizeof(float) && node->type->size != sizeof(double));
  return true;
}

/* Parts of an expression move into declarations before it, so their order must not matter. */
static const Node *pure(Converter *c, const Node *expression) {
  node_visit(expression, find_effect, &c->has_failed);
  return expression;
}

static const Access *access_at(const Converter *c, const Node *node) {
  for (int a = 0; a < c->statement->access_count; a++)
    if (c->statement->accesses[a].node && node_without_parens(c->statement->accesses[a].node) == node)
      return &c->statement->accesses[a];
  return NULL;
}

static const Defined *defined(const Converter *c, const Node *node) {
  for (int d = 0; node->kind == NODE_VAR && d < c->defined.count; d++)
    if (c->defined.items[d].variable == node->var) return &c->defined.items[d];
  return NULL;
}

/* Whether an operand may be read, or a target be written, where its conditions fail. */
static bool is_available(const Converter *c, const Node *node) {
  node = node_without_parens(node);
  const Access *access = access_at(c, node);
  if (is_literal(node) || defined(c, node)) return true;
  if (access)
    return access->is_certain ||
           accesses_have(conditions_of(c->body)[c->index].covered, c->statement, access);
  if (node->op == OP_NEGATE && is_float(node)) return is_available(c, node->kids[0]);
  return node->kind == NODE_FLOAT || node->kind == NODE_VAR;
}

static const Node *declared(Converter *c, const char *stem, const Type *type, const Node *value) {
  int number = 1;
  for (int s = 0; s < c->stems.count; s++) number += !strcmp(c->stems.items[s], stem);
  PUSH(c->arena, c->stems, stem);
  const char *wish = number > 1 ? arena_format(c->arena, "%s_%d", stem, number) : stem;
  const char *name = c->names ? c->names->variable(c->names->owner, wish) : wish;
  const Node *variable = build_name(c->arena, type, name);
  put(c,
      build_declarator(c->arena, variable, arena_format(c->arena, "const %s", type->canonical), name, value));
  return variable;
}

static const Node *zero(const Converter *c) { return build_int(c->arena, 0); }

static const Node *select_of(Converter *c, const Type *type, const Node *mask, const Node *yes,
                             const Node *no) {
  c->result.count++;
  const char *name = c->names ? c->names->select(c->names->owner, type) : "select";
  return build_call(c->arena, type, name, NODES(mask, yes, no));
}

/* Without `&&`, which is a branch again. */
static const Node *both(const Converter *c, const Node *mask, const Node *truth) {
  return mask ? build_binary(c->arena, OP_AND, mask, truth) : truth;
}

static const Node *mask_of(Converter *c, const Node *test, const Node *mask);

/* Where `mask` holds but `part`, which implies it, does not. */
static const Node *rest_of(Converter *c, const Node *mask, const Node *part) {
  return declared(c, "fails", type_int(), both(c, mask, build_unary(c->arena, OP_NOT, part)));
}

static const Node *masked(Converter *c, const Node *node, const Node *mask);

/* Has the node's value where the mask holds, and raises nothing elsewhere. */
static const Node *quiet(Converter *c, const Node *node, const Node *mask) {
  if (!flow_may_raise(node) && is_available(c, node)) return node;
  const Node *bare = node_without_parens(node);
  if (!node->macro && !bare->macro && is_float(bare) && (bare->op == OP_ADD || bare->op == OP_SUB))
    for (int k = 0; k < 2; k++)
      if (is_literal(bare->kids[k]))
        return node_with_kid(c->arena, bare, !k, masked(c, bare->kids[!k], mask));
  return masked(c, node, mask);
}

static const Node *comparison(Converter *c, const Node *node, const Node *mask) {
  const Node *kids[2];
  for (int k = 0; k < 2; k++)
    kids[k] = is_literal(node->kids[k]) ? node->kids[k] : masked(c, node->kids[k], mask);
  return both(c, mask, node_with_kids(c->arena, node, kids));
}

/* 1 where the mask and the test hold, and else 0. */
static const Node *truth_of(Converter *c, const Node *test, const Node *mask) {
  const Node *node = test->macro ? test : node_without_parens(test);
  bool is_truth = !node->macro && (is_comparison(node) || is_logical(node));
  if (!flow_may_raise(node) && !is_float(node)) {
    const Node *truth = is_truth ? node : build_binary(c->arena, OP_NE, node, zero(c));
    return build_and(c->arena, mask, truth);
  }
  if (!is_truth) return both(c, mask, build_binary(c->arena, OP_NE, masked(c, node, mask), zero(c)));
  if (is_comparison(node)) return comparison(c, node, mask);
  const Node *first = mask_of(c, node->kids[0], mask);
  if (node->op == OP_NOT) return both(c, mask, build_unary(c->arena, OP_NOT, first));
  if (node->op == OP_LOGICAL_AND) return truth_of(c, node->kids[1], first);
  return build_binary(c->arena, OP_OR, first, mask_of(c, node->kids[1], rest_of(c, mask, first)));
}

static const Node *mask_of(Converter *c, const Node *test, const Node *mask) {
  return declared(c, "holds", type_int(), truth_of(c, test, mask));
}

static const Node *choice(Converter *c, const Node *node, const Node *mask) {
  const Node *holds = mask_of(c, node->kids[0], mask), *fails = rest_of(c, mask, holds);
  if (is_float(node)) {
    const Node *yes = quiet(c, node->kids[1], holds);
    return select_of(c, node->type, holds, yes, (mask ? masked : quiet)(c, node->kids[2], fails));
  }
  if (node->type->kind != TYPE_INTEGER) return fail(c, node);
  const Node *yes = node_cast(c->arena, node->type, masked(c, node->kids[1], holds));
  return build_binary(c->arena, OP_OR, yes, node_cast(c->arena, node->type, masked(c, node->kids[2], fails)));
}

/* A branch on the mask itself, or one that ends in a constant, would let gcc copy the arithmetic after it
   into both arms. So the load depends on the mask as a number, which also stands in for it. */
static const Node *conditional_load(Converter *c, const Node *node, const Node *mask) {
  if (!c->gate || c->gate_mask != mask || c->gate->type->size != node->type->size)
    c->gate =
        declared(c, "gate", node->type, select_of(c, node->type, mask, build_int(c->arena, 1), zero(c)));
  c->gate_mask = mask;
  const Node *is_open = build_binary(c->arena, OP_NE, c->gate, zero(c));
  return declared(c, "loaded", node->type, build_conditional(c->arena, is_open, node, c->gate));
}

/* An operand that raises nothing by itself. */
static const Node *masked_operand(Converter *c, const Node *node, const Node *mask) {
  const Defined *own = defined(c, node_without_parens(node));
  if ((own && own->mask == mask) || flow_literal_value(node) == 0) return node;
  if (is_float(node))
    return is_available(c, node) ? select_of(c, node->type, mask, node, zero(c))
                                 : conditional_load(c, node, mask);
  if (node->type->kind != TYPE_INTEGER && node->type->kind != TYPE_BOOL) return fail(c, node);
  return node_new(c->arena, NODE_CONDITIONAL, node->type, (const Node *[]){mask, node, zero(c)}, 3);
}

static const Node *masked_arithmetic(Converter *c, const Node *node, const Node *mask) {
  const Node *left = node->kids[0], *right = node->kids[1];
  bool scales_left = node->op == OP_MUL && is_literal(left) && !is_literal(right);
  bool scales_right =
      is_literal(right) && (node->op == OP_MUL || (node->op == OP_DIV && flow_literal_value(right) != 0));
  if (!scales_left) left = masked(c, left, mask);
  if (node->op == OP_DIV && !scales_right)
    right = select_of(c, node->type, mask, quiet(c, right, mask), build_int(c->arena, 1));
  else if (!scales_right)
    right = masked(c, right, mask);
  return node_with_kids(c->arena, node, (const Node *[]){left, right});
}

static const Node *masked_call(Converter *c, const Node *node, const Node *mask) {
  if (node->kid_count != 1 || !is_float(node)) return fail(c, node);
  const Node *argument = masked(c, node->kids[0], mask);
  if (library_function(node->function).lowering == LOWERED_BITWISE)
    return node_with_kid(c->arena, node, 0, argument);
  if (!square_root_is_safe(c->arena, c->body->region, c->statement, node, &c->result.pins))
    return fail(c, node);
  const char *name = c->names ? c->names->square_root(c->names->owner, node->type) : "root";
  return build_call(c->arena, node->type, name, NODES(argument));
}

/* Has the node's value where the mask holds, and elsewhere is a zero and raises nothing. */
static const Node *masked(Converter *c, const Node *node, const Node *mask) {
  if (c->has_failed || (!mask && !may_raise_under_condition(node))) return node;
  if (!flow_may_raise(node)) return masked_operand(c, node, mask);
  if (flow_is_opaque(node) || node->kind == NODE_MEMBER) return fail(c, node);
  if (node->kind == NODE_PAREN) return masked(c, node->kids[0], mask);
  if (node->kind == NODE_CONDITIONAL) return choice(c, node, mask);
  if (node->kind == NODE_CALL) return masked_call(c, node, mask);
  if (is_comparison(node) || is_logical(node)) return truth_of(c, node, mask);
  if (mask && node->kind == NODE_BINARY)
    return is_float(node) ? masked_arithmetic(c, node, mask) : fail(c, node);
  if (mask && node->kind != NODE_CAST && node->op != OP_NEGATE && node->op != OP_PLUS) return fail(c, node);
  const Node **kids = NEW_ARRAY(c->arena, const Node *, node->kid_count);
  for (int k = 0; k < node->kid_count; k++) kids[k] = masked(c, node->kids[k], mask);
  return node_with_kids(c->arena, node, kids);
}

static const Node *converted(const Converter *c, const Type *type, const Node *value) {
  return type_equal(type, value->type) ? value : node_new(c->arena, NODE_CAST, type, &value, 1);
}

/* What an assignment or an increment stores. */
static const Node *stored_value(Converter *c, const Node *store) {
  const Node *target = pure(c, store->kids[0]);
  if (store->kind == NODE_ASSIGN && store->op == OP_NONE) return pure(c, store->kids[1]);
  bool is_step = store->kind != NODE_ASSIGN;
  Op step = store->op == OP_PRE_INCREMENT || store->op == OP_POST_INCREMENT ? OP_ADD : OP_SUB;
  const Node *operand = is_step ? build_int(c->arena, 1) : pure(c, store->kids[1]);
  bool is_wider = is_float(operand) && (!is_float(target) || operand->type->size > target->type->size);
  const Type *type = is_wider ? operand->type : target->type;
  if (!is_literal(operand)) operand = converted(c, type, operand);
  return converted(
      c, target->type,
      node_binary(c->arena, is_step ? step : store->op, type, converted(c, type, target), operand));
}

/* Whether the target is a temporary that has no value yet, so that any may be stored. */
static bool is_unset(const Converter *c, const Node *target) {
  const Access *access = target->kind == NODE_VAR && !defined(c, target) ? access_at(c, target) : NULL;
  const Array *array = access ? &c->body->region->arrays[access->array] : NULL;
  if (!array || !array->is_temporary || array->private_depth != c->statement->domain.depth) return false;
  return bits_first(c->body->lifetimes.items[body_lifetime(c->body, c->index, access->array)].users) ==
         c->index;
}

static void put_store(Converter *c, const Node *target, const Node *value) {
  put(c, build_statement(c->arena, build_assign(c->arena, OP_NONE, target, value)));
}

/* gcc would move the arithmetic into a branch on the mask alone. Where that fails, the value is zero. */
static void put_conditional_store(Converter *c, const Node *target, const Node *value, const Node *mask) {
  const Node *own = declared(c, "value", target->type, masked(c, value, mask));
  const Node *store = build_statement(c->arena, build_assign(c->arena, OP_NONE, target, own));
  const Node *sign = is_float(own) ? select_of(c, own->type, mask, build_int(c->arena, 1), own)
                                   : build_binary(c->arena, OP_OR, mask, own);
  put(c, build_if(c->arena, build_binary(c->arena, OP_NE, sign, zero(c)), store, NULL));
}

static void convert_store(Converter *c, const Node *statement, const Node *mask) {
  const Node *store = node_without_parens(statement->kids[0]), *target = flow_target(store);
  bool is_number =
      target && (is_float(target) || (target->type->kind == TYPE_INTEGER && !target->type->is_enum));
  if (!is_number || node_reads_bit_field(target) || flow_may_raise(target)) {
    fail(c, NULL);
    return;
  }
  const Node *value = stored_value(c, store);
  if (is_unset(c, target)) {
    put_store(c, target, masked(c, value, mask));
    PUSH(c->arena, c->defined, (Defined){target->var, mask});
  } else if (!mask) {
    put(c, may_raise_under_condition(store)
               ? build_statement(c->arena, node_with_kid(c->arena, store, 1, masked(c, store->kids[1], NULL)))
               : statement);
  } else if (is_float(target) && (defined(c, target) || (access_at(c, target) && is_available(c, target)))) {
    put_store(c, target, select_of(c, target->type, mask, quiet(c, value, mask), target));
  } else if (flow_may_raise(store)) {
    put_conditional_store(c, target, value, mask);
  } else {
    put(c, build_if(c->arena, mask, statement, NULL));
  }
  /* A store under another mask may leave a value where the first one fails. */
  for (int d = 0; d < c->defined.count; d++)
    if (c->defined.items[d].variable == target->var && c->defined.items[d].mask != mask)
      c->defined.items[d].mask = NULL;
}

static void convert_declaration(Converter *c, const Node *declare, const Node *mask) {
  const Var *variable = declare->var;
  const Node *value = declare->kid_count ? declare->kids[0] : NULL;
  if (!flow_is_private(variable) || (value && value->kind == NODE_INIT_LIST) ||
      (variable->type->kind != TYPE_FLOAT && variable->type->kind != TYPE_INTEGER))
    fail(c, NULL);
  put(c, node_declaration(c->arena, variable, value ? masked(c, pure(c, value), mask) : zero(c)));
  PUSH(c->arena, c->defined, (Defined){variable, mask});
}

/* The one plain assignment that the statement amounts to, if all its branches store to one place; or NULL. */
static const Node *as_assignment(Arena *arena, const Node *node) {
  node = block_unbraced(node);
  if (node && node->kind == NODE_EXPRESSION)
    return node->kids[0]->kind == NODE_ASSIGN && node->kids[0]->op == OP_NONE ? node->kids[0] : NULL;
  if (!node || node->kind != NODE_IF || node->kid_count < 3) return NULL;
  const Node *yes = as_assignment(arena, node->kids[1]), *no = as_assignment(arena, node->kids[2]);
  if (!yes || !no || !is_float(yes) || !node_equal(yes->kids[0], no->kids[0])) return NULL;
  const Node *arms[] = {node->kids[0], node_cast(arena, yes->type, yes->kids[1]),
                        node_cast(arena, yes->type, no->kids[1])};
  return node_assignment(arena, yes->kids[0], node_new(arena, NODE_CONDITIONAL, yes->type, arms, 3))->kids[0];
}

static void convert(Converter *c, const Node *node, const Node *mask);

/* With `may_skip`, it is the body of `do ... while (0)`, which `if (test) continue;` ends. */
static void convert_block(Converter *c, const Node *block, const Node *mask, bool may_skip) {
  Nodes outer = c->statements, all = block_statements(c->arena, block);
  c->statements = (Nodes){0};
  for (int k = 0; k < all.count; k++) {
    const Node *node = all.items[k];
    if (may_skip && statement_is_skip(node))
      mask = rest_of(c, mask, mask_of(c, pure(c, node->kids[0]), mask));
    else
      convert(c, node, mask);
  }
  const Node *done = block_of(c->arena, c->body->region->unit, c->statements);
  c->statements = outer;
  c->gate = NULL;
  put(c, done);
}

static void convert_if(Converter *c, const Node *node, const Node *mask) {
  const Node *store = as_assignment(c->arena, node);
  if (store) {
    convert_store(c, build_statement(c->arena, store), mask);
    return;
  }
  const Node *holds = mask_of(c, pure(c, node->kids[0]), mask);
  convert(c, node->kids[1], holds);
  if (node->kid_count > 2 && node->kids[2]) convert(c, node->kids[2], rest_of(c, mask, holds));
}

static void convert(Converter *c, const Node *node, const Node *mask) {
  if (c->has_failed) return;
  if (node->kind == NODE_EXPRESSION)
    convert_store(c, node, mask);
  else if (node->kind == NODE_IF)
    convert_if(c, node, mask);
  else if (node->kind == NODE_BLOCK && !node->macro)
    convert_block(c, node, mask, false);
  else if (node->kind == NODE_DO && flow_literal_value(node->kids[0]) == 0)
    convert_block(c, node->kids[1], mask, true);
  else if (node->kind != NODE_DECLARATIONS)
    fail(c, node);
  for (int d = 0; node->kind == NODE_DECLARATIONS && d < node->kid_count; d++)
    convert_declaration(c, node->kids[d], mask);
}

Selects selects_of(Arena *arena, const Body *body, int statement, const Node *code,
                   const SelectNames *names) {
  Converter c = {arena, body, statement, &body->region->statements[statement], names};
  bool skips = node_contains(code, NODE_CONTINUE) && flow_may_raise(code);
  if ((!skips && !may_raise_under_condition(code)) || flow_holds_macro_code(code)) return c.result;
  convert(&c, code, NULL);
  const Node *block = c.has_failed ? NULL : block_of(arena, body->region->unit, c.statements);
  if (block && node_print(arena, body->region->unit, block)) c.result.code = block;
  return c.result;
}
