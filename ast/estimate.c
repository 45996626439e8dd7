#include "ast/estimate.h"

#include <math.h>

double estimate_unit(const Type *type) {
  return type && type->kind == TYPE_POINTER && type->element->size ? (double)type->element->size : 1;
}

static double unary_value(Op op, double a) {
  switch (op) {
  case OP_PLUS: return a;
  case OP_NEGATE: return -a;
  case OP_COMPLEMENT: return -a - 1;
  case OP_NOT: return isnan(a) ? a : a == 0;
  default: return NAN;
  }
}

static double binary_value(const Node *node, double a, double b) {
  if (isnan(a) || isnan(b)) return NAN;
  double left_unit = estimate_unit(node->kids[0]->type), right_unit = estimate_unit(node->kids[1]->type);
  switch (node->op) {
  case OP_ADD: return a * right_unit + b * left_unit;
  case OP_SUB: return node->type->kind == TYPE_POINTER ? a - b * left_unit : (a - b) / left_unit;
  case OP_MUL: return a * b;
  case OP_DIV:
    if (b == 0) return NAN;
    return node->type->kind == TYPE_FLOAT ? a / b : trunc(a / b);
  case OP_REM: return fmod(a, b);
  case OP_SHL: return a * exp2(fmin(b, 63));
  case OP_SHR: return floor(a / exp2(b));
  case OP_AND: return fmax(fabs(a), fabs(b)) < 0x1p62 ? (double)((int64_t)a & (int64_t)b) : NAN;
  case OP_LT: return a < b;
  case OP_LE: return a <= b;
  case OP_GT: return a > b;
  case OP_GE: return a >= b;
  case OP_EQ: return a == b;
  case OP_NE: return a != b;
  case OP_LOGICAL_AND: return a != 0 && b != 0;
  case OP_LOGICAL_OR: return a != 0 || b != 0;
  case OP_COMMA: return b;
  default: return NAN;
  }
}

double estimate_value(const Node *node, KnownValue *known, const void *context) {
  double value = NAN;
  if (known(context, node, &value)) return value;
  switch (node->kind) {
  case NODE_INTEGER: return (double)node->value;
  case NODE_FLOAT: return node->real;
  case NODE_PAREN:
  case NODE_CAST: return estimate_value(node->kids[0], known, context);
  case NODE_UNARY: return unary_value(node->op, estimate_value(node->kids[0], known, context));
  case NODE_BINARY:
    value = estimate_value(node->kids[0], known, context);
    return binary_value(node, value, estimate_value(node->kids[1], known, context));
  case NODE_CONDITIONAL:
    value = estimate_value(node->kids[0], known, context);
    return isnan(value) ? value : estimate_value(node->kids[value != 0 ? 1 : 2], known, context);
  default: return NAN;
  }
}
