#include "emit/loops/veils.h"

#include "ast/build.h"

#include <math.h>
#include <string.h>

static const char VEIL[] = "((void)0, `0)";

const Node *veiled(Arena *arena, const Node *value) {
  return build_form(arena, value->type, PRECEDENCE_POSTFIX, VEIL, NODES(value));
}

static bool fits(long double value, const Type *type) {
  long double range = ldexpl(1, 8 * (int)type->size);
  return type->is_signed ? value >= -range / 2 && value < range / 2 : value >= 0 && value < range;
}

static long double value_of(const Emitter *e, const Node *node);

/* What the operation gives in unbounded integers; NAN if it is no constant. */
static long double exact_value(const Emitter *e, const Node *node) {
  if (node->kind == NODE_INTEGER) return (long double)node->value;
  for (int p = 0; node->kind == NODE_VAR && p < e->region->parameter_count; p++)
    if (e->parameter_locals[p] && node_equal(node, e->parameter_locals[p]))
      return value_of(e, e->region->parameters[p].value.expression);
  bool is_veil = node->kind == NODE_FORM && !strcmp(node->name, VEIL);
  if (node->kind == NODE_PAREN || node->kind == NODE_CAST || is_veil) return value_of(e, node->kids[0]);
  if (node->kind == NODE_UNARY && node->op == OP_NEGATE) return -value_of(e, node->kids[0]);
  if (node->kind == NODE_CONDITIONAL && node->kid_count == 3) {
    long double test = value_of(e, node->kids[0]);
    return isnan(test) ? NAN : value_of(e, node->kids[test != 0 ? 1 : 2]);
  }
  if (node->kind != NODE_BINARY) return NAN;
  long double left = value_of(e, node->kids[0]), right = isnan(left) ? NAN : value_of(e, node->kids[1]);
  if (isnan(right)) return NAN;
  switch (node->op) {
  case OP_ADD: return left + right;
  case OP_SUB: return left - right;
  case OP_MUL: return left * right;
  case OP_DIV: return right != 0 ? truncl(left / right) : NAN;
  case OP_REM: return right != 0 ? fmodl(left, right) : NAN;
  case OP_SHL: return right >= 0 && right < 64 ? ldexpl(left, (int)right) : NAN;
  case OP_SHR: return right >= 0 && right < 64 ? floorl(ldexpl(left, -(int)right)) : NAN;
  case OP_LT: return left < right;
  case OP_LE: return left <= right;
  case OP_GT: return left > right;
  case OP_GE: return left >= right;
  default: return NAN;
  }
}

static long double value_of(const Emitter *e, const Node *node) {
  if (!node->type || node->type->kind != TYPE_INTEGER) return NAN;
  long double value = exact_value(e, node), range = ldexpl(1, 8 * (int)node->type->size);
  if (isnan(value) || fits(value, node->type)) return value;
  return node->type->is_signed ? NAN : value - floorl(value / range) * range;
}

static bool overflows(const Emitter *e, const Node *node) {
  bool is_checked = node->kind == NODE_BINARY ? node->type->is_signed && node->op != OP_DIV
                                              : node->kind == NODE_CAST && !node->name &&
                                                    node->type->size < node->kids[0]->type->size;
  if (!is_checked || node->type->kind != TYPE_INTEGER) return false;
  long double value = exact_value(e, node);
  return !isnan(value) && !fits(value, node->type);
}

static bool leaves_row(const Emitter *e, const Node *node) {
  if (node->kind != NODE_INDEX) return false;
  const Type *row = node_without_conversions(node->kids[0])->type;
  if (!row || row->kind != TYPE_ARRAY) return false;
  long double index = value_of(e, node->kids[1]);
  return index < 0 || (row->length && index >= (long double)row->length);
}

/* Two spellings of one place may both have become one local. */
static bool has_twins(const Node *node) {
  bool is_pair =
      (node->kind == NODE_ASSIGN && !node->op) || (node->kind == NODE_BINARY && op_gives_truth(node->op));
  if (!is_pair) return false;
  const Node *left = node_without_conversions(node->kids[0]);
  return node_equal(left, node_without_conversions(node->kids[1])) &&
         (node->kind != NODE_ASSIGN || left->kind == NODE_VAR);
}

/* Compilers see through a veil here, so the wrapping is spelled out. */
static const Node *wrapped(Arena *arena, const Node *node) {
  const Node *value = node->kids[0];
  if (node->kind == NODE_BINARY) {
    const Type *bits = type_integer((int)node->type->size, false);
    value =
        node_binary(arena, node->op, bits, build_cast(arena, bits, bits->canonical, value), node->kids[1]);
  }
  return build_cast(arena, node->type, node->type->canonical, value);
}

static const Node *veil_absurdity(const Node *node, void *context) {
  Emitter *e = context;
  Arena *arena = e->arena;
  if (!node->original) return NULL;
  if (has_twins(node)) return node_with_kid(arena, node, 1, veiled(arena, node->kids[1]));
  if (overflows(e, node)) return wrapped(arena, node);
  if (!leaves_row(e, node)) return NULL;
  const Node *row = veil_absurdities(e, node->kids[0]);
  return node_with_kid(arena, node, 0,
                       build_form(arena, row->type, PRECEDENCE_POSTFIX, "(`0 + 0)", NODES(row)));
}

const Node *veil_absurdities(Emitter *e, const Node *node) {
  return node_rewrite(e->arena, node, veil_absurdity, e);
}
