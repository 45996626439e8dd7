#include "emit/guard/number.h"

#include <isl/ilp.h>
#include <isl/val.h>
#include <math.h>

/* Dozens of terms of this size still add up to far less than NUMBER_REACH. */
static const double small = 1e13;
/* Beyond every integer type. */
static const double unbounded = 1e20;

Number number_constant(double value) { return (Number){.form = FORM_CONSTANT, .low = value, .high = value}; }

const Node *number_literal(Arena *arena, double value, bool as_double) {
  if (!value) value = 0; /* without a sign */
  int exponent = 0;
  double digits = value;
  for (; digits && !fmod(digits, 10); exponent++) digits /= 10;
  if (exponent >= 6) return build_real(arena, value, arena_format(arena, "%.0fe%d", digits, exponent));
  if (as_double || fabs(value) > INT32_MAX)
    return build_real(arena, value, arena_format(arena, "%.0f.0", value));
  return build_int(arena, (int64_t)value);
}

const Node *number_limit(Arena *arena, const Node *value, double limit, bool as_double) {
  const Node *literal = number_literal(arena, limit, as_double);
  if (literal->kind != NODE_FLOAT || value->type->kind != TYPE_INTEGER || value->type->size < 8)
    return literal;
  /* A 64-bit value that a double cannot hold would raise FE_INEXACT, which the program might test. */
  return build_real(arena, limit, arena_format(arena, "%sL", literal->name));
}

Number number_negate(Number a) {
  return (Number){a.form, a.node, !a.is_negated, a.is_double, -a.high, -a.low};
}

static bool is_negative(Number a) { return a.form == FORM_CONSTANT ? a.low < 0 : a.is_negated; }

/* Parameters are integers, so any arithmetic in `double` was made here. */
static bool is_own(const Node *node, NodeKind kind, Op op) {
  return node->type == type_double() && node->kind == kind && node->op == op;
}

/* The number without its sign. */
static const Node *magnitude(Builder *builder, Number a, bool as_double) {
  if (a.form == FORM_CONSTANT) return number_literal(builder->arena, fabs(a.low), as_double);
  return as_double && !a.is_double ? build_cast(builder->arena, type_double(), "double", a.node) : a.node;
}

static const Node *in_double(Arena *arena, Op op, const Node *left, const Node *right) {
  return node_binary(arena, op, type_double(), left, right);
}

/* The sign goes on a product's first factor. */
static const Node *negated(Arena *arena, const Node *node) {
  if (is_own(node, NODE_BINARY, OP_MUL))
    return in_double(arena, OP_MUL, negated(arena, node->kids[0]), node->kids[1]);
  if (node->type != type_double()) node = build_cast(arena, type_double(), "double", node);
  return build_unary(arena, OP_NEGATE, node);
}

/* One chain of factors, of which only one of the first two needs to be a double. */
static const Node *times(Arena *arena, const Node *left, const Node *right) {
  if (is_own(right, NODE_BINARY, OP_MUL))
    return times(arena, times(arena, left, right->kids[0]), right->kids[1]);
  if (left->kind == NODE_FLOAT && right->kind == NODE_FLOAT)
    return number_literal(arena, left->real * right->real, true);
  return in_double(arena, OP_MUL, left, is_own(right, NODE_CAST, OP_NONE) ? right->kids[0] : right);
}

const Node *number_double_node(Builder *builder, Number a) {
  if (a.form == FORM_CONSTANT) return number_literal(builder->arena, a.low, true);
  const Node *node = magnitude(builder, a, true);
  return a.is_negated ? negated(builder->arena, node) : node;
}

const Node *number_node(Builder *builder, Number a) {
  if (a.form == FORM_CONSTANT) return number_literal(builder->arena, a.low, false);
  return a.is_negated ? number_double_node(builder, a) : a.node;
}

const Node *number_comparison(Builder *builder, Number a, Op op, double limit) {
  if (a.is_negated && a.form != FORM_CONSTANT)
    return number_comparison(builder, number_negate(a), op == OP_LE ? OP_GE : OP_LE, -limit);
  const Node *node = number_node(builder, a);
  if (!limit && is_own(node, NODE_BINARY, OP_SUB))
    return build_binary(builder->arena, op, node->kids[0], node->kids[1]);
  return build_binary(builder->arena, op, node, number_limit(builder->arena, node, limit, !a.is_double));
}

Number number_product(Builder *builder, Number a, Number b) {
  if (b.form == FORM_CONSTANT && a.form == FORM_CONSTANT) return number_constant(a.low * b.low);
  if (b.form == FORM_CONSTANT) return number_product(builder, b, a);
  if (a.form == FORM_CONSTANT && fabs(a.low) <= 1) return !a.low ? a : a.low > 0 ? b : number_negate(b);
  bool needs_cast = a.form == FORM_CONSTANT || b.form != FORM_SUM;
  double corners[] = {a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high};
  return (Number){.form = FORM_PRODUCT,
                  .node =
                      times(builder->arena, magnitude(builder, a, needs_cast), magnitude(builder, b, false)),
                  .is_negated = is_negative(a) != is_negative(b),
                  .is_double = true,
                  .low = fmin(fmin(corners[0], corners[1]), fmin(corners[2], corners[3])),
                  .high = fmax(fmax(corners[0], corners[1]), fmax(corners[2], corners[3]))};
}

static bool may_cancel(const Number *terms, int count) {
  for (int i = 0; i < count; i++)
    for (int j = 0; j < count; j++)
      if (i != j && terms[i].high > small && terms[j].low < -small) return true;
  return false;
}

/* Positive terms first, and one constant last. Returns how many there are. */
static int order_terms(const Number *terms, int count, Number *ordered) {
  double constant = 0;
  int kept = 0;
  for (int pass = 0; pass < 2; pass++)
    for (int t = 0; t < count; t++)
      if (terms[t].form != FORM_CONSTANT && terms[t].is_negated == pass) ordered[kept++] = terms[t];
  for (int t = 0; t < count; t++)
    if (terms[t].form == FORM_CONSTANT) constant += terms[t].low;
  if (constant || !kept) ordered[kept++] = number_constant(constant);
  return kept;
}

Number number_sum(Builder *builder, const Number *terms, int count) {
  Number *ordered = NEW_ARRAY(builder->arena, Number, count + 1);
  count = order_terms(terms, count, ordered);
  if (count == 1) return ordered[0];
  bool needs_bounds = may_cancel(ordered, count);
  Number sum = {.form = FORM_SUM, .is_double = true};
  for (int t = 0; t < count; t++) {
    Number term = ordered[t];
    if (needs_bounds) require_at_least(builder, term, -small);
    sum.low += needs_bounds ? fmax(term.low, -small) : term.low;
    sum.high += term.high;
    if (t)
      sum.node = in_double(builder->arena, is_negative(term) ? OP_SUB : OP_ADD, sum.node,
                           magnitude(builder, term, term.form == FORM_CONSTANT));
    else if (ordered[1].form == FORM_CONSTANT || ordered[1].is_double)
      sum.node = number_node(builder, term);
    else
      sum.node = number_double_node(builder, term);
  }
  return sum;
}

Number number_add(Builder *builder, Number a, Number b) { return number_sum(builder, (Number[]){a, b}, 2); }

static double greatest_value(const Builder *builder, const Linear *linear) {
  isl_aff *aff = linear_to_isl(builder, linear, 0);
  isl_val *value = isl_basic_set_max_val(builder->known, aff);
  double greatest = isl_val_is_int(value) == isl_bool_true ? isl_val_get_d(value) : INFINITY;
  isl_val_free(value);
  isl_aff_free(aff);
  return greatest;
}

static Number with_known_range(const Builder *builder, Number a, const Linear *linear) {
  Linear negated = linear_add((Linear){0}, -1, *linear);
  a.low = fmax(a.low, -greatest_value(builder, &negated));
  a.high = fmin(a.high, greatest_value(builder, linear));
  return a;
}

static Number number_parameter(Builder *builder, int parameter) {
  Number a = {FORM_OPERAND, parameter_node(builder, parameter), .low = -unbounded, .high = unbounded};
  Linear linear = {0};
  linear.parameter[parameter] = 1;
  return with_known_range(builder, a, &linear);
}

/* Before it is converted to a double; see number_limit. */
static void require_exact(Builder *builder, int parameter) {
  const Node *node = node_without_conversions(builder->region->parameters[parameter].value.expression);
  if (node->type->size < 8 || node->kind == NODE_INTEGER || parameter_is_sizeof(builder, parameter)) return;
  parameter_prepare(builder, parameter);
  require_limit(builder, parameter, -1, (int64_t)small);
  require_limit(builder, parameter, 1, (int64_t)small);
}

static int linear_terms(Builder *builder, const Linear *linear, Number terms[MAX_PARAMETERS + 1]) {
  int count = 0;
  FOR_EACH_BIT (p, linear_parameters(linear))
    terms[count++] =
        number_product(builder, number_constant((double)linear->parameter[p]), number_parameter(builder, p));
  terms[count++] = number_constant((double)linear->constant);
  return count;
}

Number number_linear(Builder *builder, const Linear *linear) {
  Number terms[MAX_PARAMETERS + 1];
  Bits parameters = linear_parameters(linear);
  FOR_EACH_BIT (p, bits_count(parameters) > 1 ? parameters : 0) require_exact(builder, p);
  int count = linear_terms(builder, linear, terms);
  if (may_cancel(terms, count)) {
    /* A limit on a parameter, unlike one on a term, is remembered for later sums. */
    int t = 0;
    FOR_EACH_BIT (p, linear_parameters(linear))
      if (terms[t++].low < -small)
        require_limit(builder, p, linear->parameter[p] > 0 ? -1 : 1,
                      (int64_t)(small / fabs((double)linear->parameter[p])));
    linear_terms(builder, linear, terms);
  }
  Number sum = number_sum(builder, terms, count);
  return count > 2 ? with_known_range(builder, sum, linear) : sum;
}

Number number_polynomial(Builder *builder, const Polynomial *polynomial) {
  Number terms[MAX_TERMS];
  for (int t = 0; t < polynomial->term_count; t++) {
    const Monomial *term = &polynomial->terms[t];
    terms[t] = number_constant((double)term->coefficient);
    for (int f = 0; f < term->degree; f++) require_exact(builder, term->factors[f]);
    for (int f = 0; f < term->degree; f++)
      terms[t] = number_product(builder, terms[t], number_parameter(builder, term->factors[f]));
  }
  return number_sum(builder, terms, polynomial->term_count);
}

Number number_extreme(Builder *builder, int sign, Number a, Number b) {
  if (a.low >= b.high) return sign > 0 ? a : b;
  if (b.low >= a.high) return sign > 0 ? b : a;
  double (*pick)(double, double) = sign > 0 ? fmax : fmin;
  const Node *node = builder_call(builder, type_double(), sign > 0 ? HELPER_MAX : HELPER_MIN,
                                  NODES(number_double_node(builder, a), number_double_node(builder, b)));
  return (Number){FORM_OPERAND, node, .is_double = true, pick(a.low, b.low), pick(a.high, b.high)};
}

Number number_quotient(Builder *builder, Number a, int64_t divisor) {
  if (divisor == 1) return a;
  if (a.form == FORM_CONSTANT) return number_constant(floor(a.low / (double)divisor));
  require_at_least(builder, a, -NUMBER_REACH);
  require_at_most(builder, a, NUMBER_REACH);
  const Node *node = builder_call(builder, type_double(), HELPER_QUOTIENT,
                                  NODES(number_node(builder, a), build_int(builder->arena, divisor)));
  return (Number){FORM_OPERAND, node, .is_double = true, floor(a.low / (double)divisor),
                  ceil(a.high / (double)divisor)};
}

void require_at_most(Builder *builder, Number a, double limit) {
  limit = fmin(limit, NUMBER_REACH);
  if (a.high <= limit && limit >= -NUMBER_REACH) return;
  if (a.low > limit || limit < -NUMBER_REACH) {
    builder_fail_goal(builder);
    return;
  }
  builder_add(builder, number_comparison(builder, a, OP_LE, limit));
}

void require_at_least(Builder *builder, Number a, double limit) {
  require_at_most(builder, number_negate(a), -limit);
}
