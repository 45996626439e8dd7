#include "ast/flow/constants.h"

#include "ast/flow/effects.h"
#include "ast/node.h"

#include <math.h>
#include <string.h>

static bool is_real(const Type *type) { return type->kind == TYPE_FLOAT; }

bool constant_is_true(Constant value) { return is_real(value.type) ? value.real != 0 : value.integer != 0; }

/* Unsigned types wrap; a signed one must hold the value. */
static bool make_integer(const Type *type, int64_t exact, Constant *value) {
  if (type->kind != TYPE_INTEGER || type->size > 8) return false;
  *value = (Constant){type, exact};
  if (type->size == 8) return type->is_signed ? exact != INT64_MIN : exact >= 0;
  int64_t range = (int64_t)1 << (8 * type->size);
  if (type->is_signed) return exact >= -range / 2 && exact < range / 2;
  value->integer = (int64_t)((uint64_t)exact % (uint64_t)range);
  return true;
}

/* Only what needs no rounding is folded, since any caller may have set the rounding mode. */
static bool make_real(const Constants *known, const Type *type, double exact, Constant *value) {
  if (!known->folds_floats || (type->size != 4 && type->size != 8)) return false;
  *value = (Constant){type, .real = type->size == 4 ? (float)exact : exact};
  return value->real == exact && (exact == 0 || (type->size == 4 ? isnormal((float)exact) : isnormal(exact)));
}

/* Whether the remainder of a product or a quotient of this size is itself free of rounding. */
static bool is_moderate(double value) { return value == 0 || fabs(value) > 0x1p-900; }

/* False unless the result is exact. */
static bool compute_real(Op op, double a, double b, double *result) {
  if (op == OP_SUB) b = -b;
  switch (op) {
  case OP_ADD:
  case OP_SUB:
    *result = a + b;
    /* The sign of a zero sum depends on the rounding mode. */
    return *result != 0 && *result - a == b && *result - b == a;
  case OP_MUL:
    *result = a * b;
    return a == 0 || b == 0 || (*result != 0 && is_moderate(*result) && fma(a, b, -*result) == 0);
  case OP_DIV:
    if (b == 0) return false;
    *result = a / b;
    return is_moderate(a) && fma(*result, b, -a) == 0;
  default: return false;
  }
}

static bool convert(const Constants *known, const Type *type, Constant from, Constant *value) {
  if (is_real(from.type) && !is_real(type))
    return fabs(from.real) < 0x1p62 && make_integer(type, (int64_t)from.real, value) &&
           value->integer == (int64_t)from.real;
  if (!is_real(type)) return make_integer(type, from.integer, value);
  if (is_real(from.type)) return make_real(known, type, from.real, value);
  return fabs((double)from.integer) < 0x1p53 && make_real(known, type, (double)from.integer, value);
}

static bool compute_integer(Op op, const Type *type, int64_t a, int64_t b, int64_t *result) {
  switch (op) {
  case OP_ADD: return !__builtin_add_overflow(a, b, result);
  case OP_SUB: return !__builtin_sub_overflow(a, b, result);
  case OP_MUL: return !__builtin_mul_overflow(a, b, result);
  case OP_SHL:
    return a >= 0 && b >= 0 && b < 8 * type->size && b < 63 &&
           !__builtin_mul_overflow(a, (int64_t)1 << b, result);
  case OP_SHR:
    if (a < 0 || b < 0 || b >= 8 * type->size) return false;
    *result = a >> b;
    return true;
  case OP_DIV:
  case OP_REM:
    if (b == 0 || b == -1) return false;
    *result = op == OP_DIV ? a / b : a % b;
    return true;
  case OP_AND: *result = a & b; return true;
  case OP_OR: *result = a | b; return true;
  case OP_XOR: *result = a ^ b; return true;
  default: return false;
  }
}

static bool compare(Op op, Constant a, Constant b) {
  bool is_less = is_real(a.type) ? a.real < b.real : a.integer < b.integer;
  bool is_greater = is_real(a.type) ? a.real > b.real : a.integer > b.integer;
  switch (op) {
  case OP_LT: return is_less;
  case OP_LE: return !is_greater;
  case OP_GT: return is_greater;
  case OP_GE: return !is_less;
  case OP_EQ: return !is_less && !is_greater;
  default: return is_less || is_greater;
  }
}

static bool binary_constant(const Constants *known, const Node *node, Constant *value) {
  Constant a, b;
  if (!constant_of(known, node->kids[0], &a)) return false;
  bool is_logical = node->op == OP_LOGICAL_AND || node->op == OP_LOGICAL_OR;
  if (is_logical && constant_is_true(a) == (node->op == OP_LOGICAL_OR))
    return make_integer(node->type, constant_is_true(a), value);
  if (!constant_of(known, node->kids[1], &b)) return false;
  if (is_logical) return make_integer(node->type, constant_is_true(b), value);
  if (node->op >= OP_LT && node->op <= OP_NE) return make_integer(node->type, compare(node->op, a, b), value);
  int64_t result = 0;
  if (!is_real(node->type))
    return compute_integer(node->op, node->type, a.integer, b.integer, &result) &&
           make_integer(node->type, result, value);
  double real = 0;
  return compute_real(node->op, a.real, b.real, &real) && make_real(known, node->type, real, value);
}

static bool unary_constant(const Constants *known, const Node *node, Constant *value) {
  Constant a;
  if (!constant_of(known, node->kids[0], &a)) return false;
  switch (node->op) {
  case OP_PLUS: *value = a; return true;
  case OP_NEGATE:
    return is_real(a.type) ? make_real(known, a.type, -a.real, value)
                           : make_integer(node->type, -a.integer, value);
  case OP_COMPLEMENT: return make_integer(node->type, ~a.integer, value);
  case OP_NOT: return make_integer(node->type, !constant_is_true(a), value);
  default: return false;
  }
}

static const Constant *find(const Constants *known, const Var *variable) {
  for (int v = 0; v < known->count; v++)
    if (known->items[v].variable == variable) return &known->items[v].value;
  return NULL;
}

bool constant_of(const Constants *known, const Node *expression, Constant *value) {
  if (expression->macro || expression->is_macro_fragment) return false;
  const Type *type = expression->type;
  Constant operands[3];
  switch (expression->kind) {
  case NODE_INTEGER: return !expression->name && make_integer(type, expression->value, value);
  case NODE_FLOAT: return is_real(type) && make_real(known, type, expression->real, value);
  case NODE_PAREN: return constant_of(known, expression->kids[0], value);
  case NODE_UNARY: return unary_constant(known, expression, value);
  case NODE_BINARY: return binary_constant(known, expression, value);
  case NODE_CAST:
    return (expression->is_implicit || !strcmp(type->spelling, type->canonical)) &&
           constant_of(known, expression->kids[0], operands) && convert(known, type, operands[0], value);
  case NODE_CONDITIONAL:
    for (int k = 0; k < 3; k++)
      if (!expression->kids[k] || !constant_of(known, expression->kids[k], &operands[k])) return false;
    *value = operands[constant_is_true(operands[0]) ? 1 : 2];
    return true;
  case NODE_VAR: {
    const Constant *held = find(known, expression->var);
    if (held) *value = *held;
    return held != NULL;
  }
  default: return false;
  }
}

const Node *constant_literal(Arena *arena, Constant value) {
  const Type *type = value.type;
  if (!is_real(type)) {
    if (type->size < 4 || type->is_enum || (type->size == 4 && value.integer == INT32_MIN)) return NULL;
    if (value.integer >= 0) return node_integer(arena, type, value.integer);
    return node_unary(arena, OP_NEGATE, type, node_integer(arena, type, -value.integer));
  }
  if (strcmp(type->canonical, type->size == 4 ? "float" : "double") != 0) return NULL;
  Node *literal = node_new(arena, NODE_FLOAT, type, NULL, 0);
  literal->real = fabs(value.real);
  const char *digits = arena_format(arena, "%.*g", type->size == 4 ? 9 : 17, literal->real);
  if (strchr(digits, ',')) return NULL; /* a library's host has set a locale */
  literal->name =
      arena_format(arena, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0", type->size == 4 ? "f" : "");
  return signbit(value.real) ? node_unary(arena, OP_NEGATE, type, literal) : literal;
}

void constants_learn(Arena *arena, Constants *known, const Var *variable, const Node *value) {
  Constant constant;
  if (!flow_is_private(variable) || variable->type_may_change || find(known, variable) ||
      !type_equal(variable->type, value->type) || !constant_of(known, value, &constant))
    return;
  KnownVariable *items = NEW_ARRAY(arena, KnownVariable, known->count + 1);
  for (int v = 0; v < known->count; v++) items[v] = known->items[v];
  items[known->count++] = (KnownVariable){variable, constant};
  known->items = items;
}

void constants_forget(Arena *arena, Constants *known, const Node *code) {
  KnownVariable *kept = NEW_ARRAY(arena, KnownVariable, known->count);
  int count = 0;
  bool may_assign_any = known->count && flow_holds_macro_code(code);
  for (int v = 0; v < known->count; v++) {
    const Var *variable = known->items[v].variable;
    if (!flow_assigns(code, variable) && (!may_assign_any || variable->type->is_const))
      kept[count++] = known->items[v];
  }
  known->items = kept;
  known->count = count;
}

void constants_meet(Arena *arena, Constants *known, const Constants *other) {
  KnownVariable *kept = NEW_ARRAY(arena, KnownVariable, known->count);
  int count = 0;
  for (const KnownVariable *mine = known->items; mine < known->items + known->count; mine++) {
    const Constant *theirs = find(other, mine->variable);
    if (theirs && compare(OP_EQ, mine->value, *theirs) &&
        !signbit(mine->value.real) == !signbit(theirs->real))
      kept[count++] = *mine;
  }
  known->items = kept;
  known->count = count;
}
