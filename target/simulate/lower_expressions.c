#include "target/simulate/lowerer.h"

#include "ast/build.h"

#include <string.h>

static Operand convert(Lowerer *l, const Type *to, Scalar from, Operand value) {
  if (to->kind == TYPE_BOOL) return add_binary(l, OP_NE, from, value, constant(0));
  return add_conversion(l, scalar_of(l, to), from, value);
}

Operand lower_converted(Lowerer *l, const Node *node, const Type *type) {
  if (node->type->kind == TYPE_ARRAY) return address_of(l, lower_place(l, node));
  Operand value = lower_value(l, node);
  return type_equal(type, node->type) ? value : convert(l, type, scalar_of(l, node->type), value);
}

void lower_branch(Lowerer *l, const Node *condition, bool when, int label) {
  const Node *node = node_without_parens(condition);
  if (node->kind == NODE_UNARY && node->op == OP_NOT) {
    lower_branch(l, node->kids[0], !when, label);
  } else if (node->kind == NODE_BINARY && (node->op == OP_LOGICAL_AND || node->op == OP_LOGICAL_OR)) {
    bool decides = node->op == OP_LOGICAL_OR;
    int skip = new_label(l);
    lower_branch(l, node->kids[0], decides, when == decides ? label : skip);
    lower_branch(l, node->kids[1], when, label);
    place_label(l, skip);
  } else {
    Operand value = lower_value(l, node);
    if (node->type->kind == TYPE_FLOAT)
      value = add_binary(l, OP_NE, scalar_of(l, node->type), value, constant(0));
    add_branch(l, value, when, label);
  }
}

static Operand lower_truth(Lowerer *l, const Node *node) {
  int result = in_register(l, constant(0)), end = new_label(l);
  lower_branch(l, node, false, end);
  add_move(l, result, constant(1));
  place_label(l, end);
  return (Operand){result};
}

static Operand lower_conditional(Lowerer *l, const Node *node) {
  int result = new_register(l), otherwise = new_label(l), end = new_label(l);
  lower_branch(l, node->kids[0], false, otherwise);
  add_move(l, result, lower_value(l, node->kids[1]));
  add_jump(l, end);
  place_label(l, otherwise);
  add_move(l, result, lower_value(l, node->kids[2]));
  place_label(l, end);
  return (Operand){result};
}

static Operand move_pointer(Lowerer *l, Op op, const Type *pointer, Operand address, Operand count) {
  return add_binary(l, op, SCALAR_U64, address, scaled_by_size(l, count, pointer->element));
}

/* A guard compares a 64-bit bound with a `long double` limit, for which doubles do as well. */
static const Node *as_double(Arena *arena, const Node *node) {
  if (node->type->kind != TYPE_FLOAT || node->type->size <= 8) return node;
  if (node->kind == NODE_FLOAT) return build_real(arena, node->real, "");
  if (node->kind == NODE_UNARY && node->op == OP_NEGATE && node->kids[0]->kind == NODE_FLOAT)
    return build_real(arena, -node->kids[0]->real, "");
  bool is_integer = node->kind == NODE_CAST && node->kids[0]->type->kind == TYPE_INTEGER;
  return is_integer ? node_cast(arena, type_double(), node->kids[0]) : node;
}

static Operand lower_binary(Lowerer *l, const Node *node) {
  if (node->op == OP_LE || node->op == OP_GE)
    node = node_with_kids(
        l->arena, node, NODES(as_double(l->arena, node->kids[0]), as_double(l->arena, node->kids[1])).items);
  const Type *left = node->kids[0]->type, *right = node->kids[1]->type;
  if (node->op == OP_LOGICAL_AND || node->op == OP_LOGICAL_OR) return lower_truth(l, node);
  if (node->op == OP_COMMA) {
    lower_effects(l, node->kids[0]);
    return lower_value(l, node->kids[1]);
  }
  Operand a = lower_value(l, node->kids[0]), b = lower_value(l, node->kids[1]);
  if (node->type->kind == TYPE_POINTER)
    return left->kind == TYPE_POINTER ? move_pointer(l, node->op, left, a, b)
                                      : move_pointer(l, node->op, right, b, a);
  Operand result = add_binary(l, node->op, scalar_of(l, left), a, b);
  if (left->kind != TYPE_POINTER || node->op != OP_SUB) return result;
  return add_binary(l, OP_DIV, SCALAR_I64, result, size_of(l, left->element));
}

static Scalar promoted(Scalar type) { return scalar_bytes(type) < 4 ? SCALAR_I32 : type; }

/* The usual arithmetic conversions. Integer scalars are declared from the highest rank down. */
static Scalar common_type(Scalar a, Scalar b) {
  if (scalar_is_real(a) != scalar_is_real(b)) return scalar_is_real(a) ? a : b;
  return promoted(a) < promoted(b) ? promoted(a) : promoted(b);
}

/* The new value in `old op= right`. */
static Operand updated(Lowerer *l, Op op, const Type *type, Operand old, Scalar right_type, Operand right) {
  if (type->kind == TYPE_POINTER) return move_pointer(l, op, type, old, right);
  Scalar own = scalar_of(l, type);
  Scalar common = op == OP_SHL || op == OP_SHR ? promoted(own) : common_type(own, right_type);
  Operand a = add_conversion(l, common, own, old), b = add_conversion(l, common, right_type, right);
  return convert(l, type, common, add_binary(l, op, common, a, b));
}

static Operand lower_assignment(Lowerer *l, const Node *node) {
  const Node *target = node->kids[0], *source = node->kids[1];
  if (target->type->kind == TYPE_RECORD) {
    Operand from = address_of(l, lower_place(l, source));
    add_block_move(l, address_of(l, lower_place(l, target)), &from, constant(0), size_of(l, target->type));
    return constant(0);
  }
  Scalar type = scalar_of(l, target->type);
  Operand value = node->op ? lower_value(l, source) : lower_converted(l, source, target->type);
  Home home = lower_place(l, target);
  if (node->op)
    value = updated(l, node->op, target->type, read_home(l, home, type), scalar_of(l, source->type), value);
  write_home(l, home, type, value);
  return value;
}

static Operand lower_increment(Lowerer *l, const Node *node, bool is_used) {
  const Type *type = node->kids[0]->type;
  bool gives_old = is_used && node->op >= OP_POST_INCREMENT;
  Home home = lower_place(l, node->kids[0]);
  Operand old = read_home(l, home, scalar_of(l, type));
  if (gives_old && !home.is_in_memory)
    old = result_of(l, add_instruction(l, CODE_MOVE, old.reg, NO_REGISTER));
  Op op = node->op == OP_PRE_INCREMENT || node->op == OP_POST_INCREMENT ? OP_ADD : OP_SUB;
  Operand value = updated(l, op, type, old, SCALAR_I32, constant(1));
  write_home(l, home, scalar_of(l, type), value);
  return gives_old ? old : value;
}

static Operand lower_unary(Lowerer *l, const Node *node) {
  if (node->op >= OP_PRE_INCREMENT) return lower_increment(l, node, true);
  if (node->op == OP_ADDRESS) return address_of(l, lower_place(l, node->kids[0]));
  if (node->op == OP_DEREFERENCE) return read_home(l, lower_place(l, node), scalar_of(l, node->type));
  Scalar type = scalar_of(l, node->kids[0]->type);
  Operand value = lower_value(l, node->kids[0]);
  switch (node->op) {
  case OP_PLUS: return value;
  case OP_NOT: return add_binary(l, OP_EQ, type, value, constant(0));
  case OP_COMPLEMENT: return add_binary(l, OP_XOR, type, value, constant(UINT64_MAX));
  case OP_NEGATE:
    if (!scalar_is_real(type)) return add_binary(l, OP_SUB, type, constant(0), value);
    return add_binary(l, OP_XOR, SCALAR_U64, value, constant(scalar_from_real(type, -0.0)));
  default: return cannot_lower(l, "a part of a complex number");
  }
}

/* The guard measures rows of variable length as `sizeof(*a)` or `sizeof(a[0])`. */
static Operand lower_variable_size(Lowerer *l, const Node *node, const char *text) {
  const Var *variable = node->kid_count ? node->kids[0]->var : NULL;
  const Type *type = variable ? variable->type : NULL;
  text += strlen("sizeof");
  while (type && *text) {
    if (!strncmp(text, variable->name, strlen(variable->name))) {
      text += strlen(variable->name);
      continue;
    }
    if (*text == '*' || *text == '[') type = type->element;
    if (!strchr("*[0]() ", *text++)) type = NULL;
  }
  return type ? size_of(l, type) : cannot_lower(l, "a size that depends on a variable");
}

static Operand lower_unknown(Lowerer *l, const Node *node) {
  const char *text =
      span_exists(node->span) ? source_text(l->arena, l->excerpt->unit->source, node->span) : "";
  if (!strncmp(text, "sizeof", strlen("sizeof"))) return lower_variable_size(l, node, text);
  /* The guard's pin of a type holds, since the flags are those that it was written under. */
  if (!strcmp(node->name, "_Generic") && strstr(text, ": 1, default: 0)") &&
      l->function == l->excerpt->function)
    return constant(1);
  return cannot_lower(l, arena_format(l->arena, "a construct that is not understood (%s)", node->name));
}

static Operand lower_variable(Lowerer *l, const Var *variable) {
  const Node *value = variable->type->is_const ? known_initializer(l, variable) : NULL;
  if (value) return lower_converted(l, value, variable->type);
  return read_home(l, home_of_variable(l, variable), scalar_of(l, variable->type));
}

static Operand value_of(Lowerer *l, const Node *node) {
  switch (node->kind) {
  case NODE_INTEGER: return constant(scalar_wrap(scalar_of(l, node->type), (uint64_t)node->value));
  case NODE_FLOAT: return constant(scalar_from_real(scalar_of(l, node->type), node->real));
  case NODE_PAREN: return lower_value(l, node->kids[0]);
  case NODE_VAR: return lower_variable(l, node->var);
  case NODE_INDEX:
  case NODE_MEMBER: return read_home(l, lower_place(l, node), scalar_of(l, node->type));
  case NODE_UNARY: return lower_unary(l, node);
  case NODE_BINARY: return lower_binary(l, node);
  case NODE_ASSIGN: return lower_assignment(l, node);
  case NODE_CONDITIONAL: return lower_conditional(l, node);
  case NODE_CAST: return lower_converted(l, node->kids[0], node->type);
  case NODE_CALL: return lower_call(l, node);
  case NODE_UNKNOWN: return lower_unknown(l, node);
  default: return cannot_lower(l, "a string, a compound literal or a pointer to a function");
  }
}

Operand lower_value(Lowerer *l, const Node *node) {
  Span outer = l->context.where;
  if (span_exists(node->where)) l->context.where = node->where;
  Operand value = constant(0);
  if (node->type->kind == TYPE_VOID && node->kind != NODE_CALL && node->kind != NODE_UNKNOWN)
    lower_effects(l, node);
  else
    value = value_of(l, node);
  l->context.where = outer;
  return value;
}

static void lower_assertion(Lowerer *l, const Node *condition) {
  int holds = new_label(l);
  lower_branch(l, condition, true, holds);
  add_instruction(l, CODE_FAIL, NO_REGISTER, NO_REGISTER);
  place_label(l, holds);
}

void lower_effects(Lowerer *l, const Node *node) {
  node = node_without_parens(node);
  if (node->kind == NODE_ASSERT) {
    if (node->kids[0]) lower_assertion(l, node->kids[0]);
  } else if (node->kind == NODE_UNARY && node->op >= OP_PRE_INCREMENT) {
    lower_increment(l, node, false);
  } else if (node->kind == NODE_CAST || (node->kind == NODE_BINARY && node->op == OP_COMMA)) {
    for (int k = 0; k < node->kid_count; k++) lower_effects(l, node->kids[k]);
  } else if (node->kind != NODE_VAR) {
    value_of(l, node);
  }
}
