/* Integer arithmetic for the guard, as C expressions.

   It is done in `double`, which cannot overflow or mix up signs, whatever the types and the target. Every
   result is exact, or else it and the true value both lie beyond NUMBER_REACH on the same side. Only a sum of
   huge terms of opposite signs could break that, so such a sum first demands that one side is small. */
#ifndef LOOPGP_EMIT_GUARD_NUMBER_H
#define LOOPGP_EMIT_GUARD_NUMBER_H

#include "emit/guard/builder.h"

#define NUMBER_REACH 1e15

typedef enum { FORM_CONSTANT, FORM_OPERAND, FORM_PRODUCT, FORM_SUM } NumberForm;

typedef struct {
  NumberForm form;
  const Node *node; /* without the sign that `is_negated` adds; NULL for a constant */
  bool is_negated, is_double;
  double low, high; /* of the value, given what was known */
} Number;

Number number_constant(double value);
Number number_linear(Builder *builder, const Linear *linear);
Number number_polynomial(Builder *builder, const Polynomial *polynomial);
Number number_negate(Number a);
Number number_product(Builder *builder, Number a, Number b);
Number number_sum(Builder *builder, const Number *terms, int count);
Number number_add(Builder *builder, Number a, Number b);
/* The greater of the two if `sign` is positive, else the lesser. */
Number number_extreme(Builder *builder, int sign, Number a, Number b);
/* Rounded down, or a little more. */
Number number_quotient(Builder *builder, Number a, int64_t divisor);

/* Of some arithmetic type, and of type double. */
const Node *number_node(Builder *builder, Number a);
const Node *number_double_node(Builder *builder, Number a);
/* A literal that is valid in any C. */
const Node *number_literal(Arena *arena, double value, bool as_double);
/* The same, to compare with `value`. */
const Node *number_limit(Arena *arena, const Node *value, double limit, bool as_double);
/* `op` is OP_LE or OP_GE. */
const Node *number_comparison(Builder *builder, Number a, Op op, double limit);

void require_at_least(Builder *builder, Number a, double limit);
void require_at_most(Builder *builder, Number a, double limit);

#endif
