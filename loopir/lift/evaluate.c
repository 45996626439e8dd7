/* Expressions: their values, and the accesses that they make. */
#include "loopir/lift/allocations.h"
#include "loopir/lift/appends.h"
#include "loopir/lift/checks.h"
#include "loopir/lift/lifter.h"
#include "loopir/lift/named_constants.h"
#include "loopir/lift/refills.h"

#include <string.h>

enum { MAX_WEIGHT = 96, LARGEST_SIZE_BY_VALUE = 64 };

Value with_node(Lifter *l, Value result, const Node *node, const Value *kids, int kid_count) {
  const Node *spelled[3];
  bool is_changed = false;
  result.node = NULL;
  result.weight = 1;
  for (int k = 0; k < kid_count; k++) result.is_risky |= kids[k].is_risky;
  for (int k = 0; k < kid_count; k++) {
    if (!kids[k].node) return result;
    spelled[k] = kids[k].node;
    is_changed |= spelled[k] != node->kids[k];
    result.weight += kids[k].weight;
  }
  if (result.weight > MAX_WEIGHT || node->is_macro_fragment || (is_changed && node->macro)) return result;
  for (int k = 0; k < kid_count; k++) result.needs = need_both(l, result.needs, kids[k].needs);
  result.node = node;
  if (!is_changed) return result;
  Node *copy = COPY(l->arena, Node, node);
  copy->kids = COPY_ARRAY(l->arena, const Node *, spelled, kid_count);
  copy->span = (Span){0};
  copy->original = NULL;
  result.node = copy;
  return result;
}

Value as_stored(Lifter *l, Value value, const Type *type) {
  value.is_loose |= value.is_in_row;
  if (value.node && (is_integer(type) || type->kind == TYPE_POINTER))
    value.node = node_cast(l->arena, type, value.node);
  else
    value.node = NULL;
  return value;
}

bool names_size(const Node *node) { return node->name && strpbrk(node->name, "( *"); }

static bool mentions_changing_name(const Lifter *l, const Node *node) {
  for (int v = 0; v < l->variable_list.count; v++) {
    const Variable *variable = l->variable_list.items[v];
    if (variable->is_inside && names_var(node, variable->original)) return true;
  }
  return false;
}

static Value evaluate_integer(Lifter *l, const Node *node) {
  Value literal = {.poly = poly_constant(l->scratch, node->value),
                   .node = node,
                   .weight = 1,
                   .is_wrapped = node->value < 0 && !node->type->is_signed};
  if (!is_integer(node->type)) return (Value){0};
  const char *name = node->name;
  if (!node->is_symbolic) return literal;
  bool has_name = l->frame ? callee_name_carries_over(l, node) : !mentions_changing_name(l, node);
  bool is_small_size = names_size(node) && node->value <= LARGEST_SIZE_BY_VALUE;
  if (has_name && !is_small_size) return (Value){.node = node, .weight = 1};
  if (has_name) {
    literal.needs = need_pin(l, arena_format(l->arena, "(%s == %lld)", name, (long long)node->value));
    return literal;
  }
  /* `sizeof *p` needs no pin of its own, since every array's elements have one. */
  literal.node = NULL;
  return is_small_size && strpbrk(name, "*[") ? literal : (Value){0};
}

/* The type in which `target op= value` computes. */
static const Type *common_type(const Type *a, const Type *b) {
  const Type *promoted = type_integer(4, true);
  if (a->size < 4) a = promoted;
  if (b->size < 4) b = promoted;
  if (a->size != b->size) return a->size > b->size ? a : b;
  return a->is_signed ? b : a;
}

static Value update(Lifter *l, Op op, Value old, const Type *type, Value operand, const Type *operand_type) {
  old.node = NULL;
  if (type->kind == TYPE_POINTER) return calculate_value(l, op, old, type, operand, operand_type, type);
  if (!is_integer(type) || !is_integer(operand_type)) return value_unknown(l, type);
  const Type *wide = common_type(type, op == OP_SHL || op == OP_SHR ? type : operand_type);
  Value result;
  if ((op == OP_ADD || op == OP_SUB) && type->size < wide->size) {
    /* The sum is cut back to the narrow type anyway. */
    result = (Value){.poly = poly_add(l->scratch, old.poly, op == OP_ADD ? 1 : -1,
                                      convert_value(l, operand, operand_type, wide).poly),
                     .needs = need_both(l, old.needs, convert_value(l, operand, operand_type, wide).needs),
                     .is_wrapped = true};
    return value_complete(l, result, type);
  }
  result = value_complete(l, calculate_value(l, op, old, type, operand, operand_type, wide), wide);
  return convert_value(l, result, wide, type);
}

static void store_variable(Lifter *l, Variable *variable, Value value) {
  /* A temporary may be given new storage for each statement, which a saved pointer would not follow. */
  if (value.base && value.base->variable && value.base->variable->is_temporary && !variable->is_local &&
      !l->rehearsals)
    learn_lesson(l, LESSON_WHOLE, variable_key(value.base->variable));
  slot_set(l, variable, as_stored(l, value, variable->var->type));
}

static Value evaluate_store(Lifter *l, const Node *node, Op op, Value operand, const Type *operand_type) {
  const Node *target = node->kids[0];
  const Var *var = node_assigned_var(node);
  Variable *variable = var ? variable_of(l, var) : NULL;
  bool is_followed = variable && variable_has_slot(variable);
  if (!is_followed || !(variable->is_local || variable_is_bound(l, variable)))
    note_store(l, record_access(l, locate_place(l, target), target, target->type, op != OP_NONE, true));
  if (!is_followed) {
    refuse_kept_block(l, node, &operand);
    if (operand.base && operand.base->variable && operand.base->variable->is_temporary && !l->rehearsals)
      learn_lesson(l, LESSON_WHOLE, variable_key(operand.base->variable));
    return value_unknown(l, node->type);
  }
  Value old = op == OP_NONE ? operand : variable_read(l, variable, target);
  Value value = op == OP_NONE ? operand : update(l, op, old, var->type, operand, operand_type);
  note_step(l, variable, op == OP_NONE ? NULL : &old, &value);
  store_variable(l, variable, value);
  value = node->kind == NODE_UNARY && node->op >= OP_POST_INCREMENT ? old : value;
  value.node = NULL;
  return value;
}

static Value evaluate_truth(Lifter *l, const Node *node) {
  Value truth = evaluate_test(l, node).value;
  truth.poly = NULL;
  if (truth.node || !is_integer(node->type)) return truth;
  int id = symbol_new(l, node->type);
  symbol_bound(l, id, SIDE_LOW, poly_constant(l->scratch, 0), 1);
  symbol_bound(l, id, SIDE_HIGH, poly_constant(l->scratch, 1), 1);
  return (Value){.poly = poly_symbol(l->scratch, id)};
}

static Value evaluate_unary(Lifter *l, const Node *node) {
  const Node *kid = node->kids[0];
  const Type *plain = type_integer(4, true);
  if (node->op == OP_NOT) return evaluate_truth(l, node);
  if (node->op == OP_DEREFERENCE) return load_value(l, node);
  if (node->op >= OP_PRE_INCREMENT) {
    bool adds = node->op == OP_PRE_INCREMENT || node->op == OP_POST_INCREMENT;
    return evaluate_store(l, node, adds ? OP_ADD : OP_SUB, (Value){.poly = poly_constant(l->scratch, 1)},
                          plain);
  }
  Value operand = node->op == OP_ADDRESS ? locate_place(l, kid) : evaluate_value(l, kid), result = {0};
  if (node->op == OP_ADDRESS) {
    result = operand;
    result.is_loose |= operand.is_in_row || node_without_parens(kid)->kind == NODE_MEMBER;
  } else if (node->op == OP_PLUS || node->op == OP_NEGATE) {
    Value zero = {.poly = poly_constant(l->scratch, 0)};
    result = calculate_value(l, node->op == OP_PLUS ? OP_ADD : OP_SUB, zero, plain, operand, kid->type,
                             node->type);
  }
  return with_node(l, result, node, &operand, 1);
}

bool may_raise_flags(const Node *node) {
  const Type *from = node->kids[0]->type;
  if (from->kind != TYPE_FLOAT && from->kind != TYPE_COMPLEX) return false;
  if (node->kind == NODE_CAST) return node->type->kind == TYPE_INTEGER || node->type->size < from->size;
  return node->op != OP_EQ && node->op != OP_NE && node->op != OP_COMMA;
}

static Value evaluate_binary(Lifter *l, const Node *node) {
  if (node->op >= OP_LT && node->op <= OP_LOGICAL_OR) return evaluate_truth(l, node);
  Value kids[2];
  kids[0] = evaluate_value(l, node->kids[0]);
  kids[1] = evaluate_value(l, node->kids[1]);
  Value result = node->op == OP_COMMA ? kids[1]
                                      : calculate_value(l, node->op, kids[0], node->kids[0]->type, kids[1],
                                                        node->kids[1]->type, node->type);
  bool has_safe_divisor = poly_is_constant(kids[1].poly) && poly_constant_term(kids[1].poly) > 0;
  result.is_risky |=
      (node->op == OP_DIV || node->op == OP_REM) && is_integer(node->type) && !has_safe_divisor;
  result.is_risky |= may_raise_flags(node);
  return with_node(l, result, node, kids, 2);
}

static Value evaluate_conditional(Lifter *l, const Node *node) {
  Test test = evaluate_test(l, node->kids[0]);
  const Path *path = l->state.path;
  State otherwise = state_copy(l, &l->state);
  Value kids[3] = {test.value};
  assume_cases(l, &test.yes, &test);
  int first = l->references.count;
  kids[1] = evaluate_value(l, node->kids[1]);
  int middle = l->references.count;
  State then = l->state;
  l->state = otherwise;
  assume_cases(l, &test.no, &test);
  kids[2] = evaluate_value(l, node->kids[2]);
  promote_common_accesses(l, first, middle, then.path, l->state.path, path);
  Value spelled = with_node(l, (Value){0}, node, kids, 3);
  Value result =
      spelled.node ? spelled : value_join(l, kids[1], then.path, kids[2], l->state.path, node->type, &test);
  if (!spelled.node) result.node = NULL;
  l->state = state_join(l, then, l->state, &test);
  l->state.path = path;
  return result;
}

static Value evaluate_cast(Lifter *l, const Node *node) {
  const Node *kid = node->kids[0];
  if (kid->kind == NODE_INIT_LIST) return evaluate_value(l, kid);
  bool decays = kid->type->kind == TYPE_ARRAY;
  Value operand = decays ? locate_place(l, kid) : evaluate_value(l, kid);
  if (decays) return with_node(l, decay_array(l, operand, kid), node, &operand, 1);
  Value result = with_node(l, convert_value(l, operand, kid->type, node->type), node, &operand, 1);
  result.is_risky |= may_raise_flags(node);
  /* A type that a callee names may mean nothing here. */
  if (l->frame && !node->is_implicit && !is_integer(node->type)) result.node = NULL;
  return result;
}

static Value evaluate_variable(Lifter *l, const Node *node) {
  Variable *variable = variable_of(l, node->var);
  if (!variable_is_followed(variable)) return load_value(l, node);
  if (variable_has_slot(variable) && !variable->is_local && !variable_is_bound(l, variable))
    record_access(l, locate_place(l, node), node, node->type, true, false);
  return variable_read(l, variable, node);
}

static Value evaluate_assert(Lifter *l, const Node *node) {
  const Path *path = l->state.path;
  if (!node->kid_count || !node->kids[0]) {
    l->lacks_asserts = true;
    return (Value){0};
  }
  /* NDEBUG may take it away, so nothing in it is certain. */
  l->state.path = path_with(l, path, NULL, NULL);
  int first = l->references.count, clock = l->clock;
  evaluate_value(l, node->kids[0]);
  bool has_effects = false;
  for (int r = first; r < l->references.count; r++) has_effects |= l->references.items[r]->writes;
  for (int s = 0; s < l->state.slot_count; s++)
    has_effects |= l->state.slots[s].variable && l->state.slots[s].stamp > clock;
  if (has_effects) give_up(l, REASON_UNSUPPORTED, node, "`%s` has side effects", quote_node(l, node));
  l->state.path = path;
  l->asserts = true;
  return (Value){0};
}

static Value evaluate_unknown(Lifter *l, const Node *node) {
  if (node->name && !strcmp(node->name, INDIRECT_CALL)) return evaluate_indirect_call(l, node);
  give_up(l, REASON_UNSUPPORTED, node, "this %s is not understood", node->name ? node->name : "expression");
  return (Value){0};
}

static Value evaluate_kind(Lifter *l, const Node *node) {
  Value kid;
  switch (node->kind) {
  case NODE_INTEGER: return evaluate_integer(l, node);
  case NODE_FLOAT: return (Value){.node = node, .weight = 1};
  case NODE_TEXT:
  case NODE_STRING: return (Value){0};
  case NODE_FUNCTION: return evaluate_function_name(l, node);
  case NODE_VAR: return evaluate_variable(l, node);
  case NODE_PAREN: kid = evaluate_value(l, node->kids[0]); return with_node(l, kid, node, &kid, 1);
  case NODE_UNARY: return evaluate_unary(l, node);
  case NODE_BINARY: return evaluate_binary(l, node);
  case NODE_ASSIGN:
    return evaluate_store(l, node, node->op, evaluate_value(l, node->kids[1]), node->kids[1]->type);
  case NODE_CONDITIONAL: return evaluate_conditional(l, node);
  case NODE_CAST: return evaluate_cast(l, node);
  case NODE_INDEX:
  case NODE_MEMBER: return load_value(l, node);
  case NODE_CALL: return evaluate_call(l, node);
  case NODE_ASSERT: return evaluate_assert(l, node);
  case NODE_INIT_LIST:
    for (int k = 0; k < node->kid_count; k++) {
      kid = evaluate_value(l, node->kids[k]);
      if (kid.base && kid.base->variable && kid.base->variable->is_temporary && !l->rehearsals)
        learn_lesson(l, LESSON_WHOLE, variable_key(kid.base->variable));
    }
    return (Value){0};
  default: return evaluate_unknown(l, node);
  }
}

/* -D may give a macro any value, so it is a symbol if it is invariant, and else unknown. */
static Value by_name(Lifter *l, const Node *node, Value value) {
  bool has_name =
      value.node == node && !node->is_macro_fragment && (!l->frame || callee_name_carries_over(l, node));
  if (!has_name && value.base) {
    value.node = NULL;
    return value;
  }
  if (!has_name) return (Value){0};
  if (!is_integer(node->type)) return value;
  value.poly = NULL;
  return value;
}

static void note_clamp(Lifter *l, const Node *node, const Value *value, int first_reference) {
  int id = poly_as_symbol(value->poly);
  if (id == NO_SYMBOL || !symbol_at(l, id)->interior || value->base || value->is_wrapped || l->frame ||
      l->rehearsals ||
      (node->kind != NODE_CALL && node->kind != NODE_CONDITIONAL && node->kind != NODE_VAR &&
       node->op != OP_REM) ||
      has_node(node, is_store))
    return;
  for (int r = first_reference; r < l->references.count; r++)
    if (l->references.items[r]->writes) return;
  PUSH(l->scratch, l->clamps, (Clamp){node, id});
}

Value evaluate_value(Lifter *l, const Node *node) {
  int first_reference = l->references.count;
  Value value = spend_effort(l, 1) ? evaluate_kind(l, node) : (Value){0};
  if (!node->type) return value;
  if (node->macro || node->is_macro_fragment) value = by_name(l, node, value);
  if (l->unit->touches_fenv && (node->type->kind == TYPE_FLOAT || node->type->kind == TYPE_COMPLEX)) {
    l->stays_on_thread = true;
    value.node = NULL;
  }
  value = value_complete(l, with_named_constant(l, node, value), node->type);
  note_clamp(l, node, &value, first_reference);
  note_base_name(l, node, &value);
  return value;
}
