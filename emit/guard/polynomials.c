/* Just enough algebra to compare strides. */
#include "emit/guard/array_extent.h"

#include "base/integer.h"

#include <stdlib.h>
#include <string.h>

bool polynomial_to_linear(const Polynomial *polynomial, Linear *linear) {
  *linear = (Linear){0};
  for (int t = 0; t < polynomial->term_count; t++) {
    const Monomial *term = &polynomial->terms[t];
    if (term->degree > 1 || llabs(term->coefficient) > (term->degree ? INT32_MAX : LARGEST_CONSTANT / 10))
      return false;
    *(term->degree ? &linear->parameter[term->factors[0]] : &linear->constant) += term->coefficient;
  }
  return true;
}

bool polynomial_is_constant(const Polynomial *polynomial, int64_t *value) {
  Linear linear;
  if (!polynomial_to_linear(polynomial, &linear) || linear_parameters(&linear)) return false;
  *value = linear.constant;
  return true;
}

typedef struct {
  int64_t coefficient;
  int8_t exponents[MAX_PARAMETERS];
} Term;

static Term term_of(const Monomial *monomial, int extra_factor) {
  Term term = {monomial->coefficient};
  for (int f = 0; f < monomial->degree; f++) term.exponents[monomial->factors[f]]++;
  if (extra_factor >= 0) term.exponents[extra_factor]++;
  return term;
}

typedef struct {
  Term terms[MAX_TERMS * (MAX_PARAMETERS + 2)];
  int count;
} Terms;

static Term *like_term(Terms *sum, Term term) {
  for (int t = 0; t < sum->count; t++)
    if (!memcmp(sum->terms[t].exponents, term.exponents, sizeof term.exponents)) return &sum->terms[t];
  term.coefficient = 0;
  sum->terms[sum->count] = term;
  return &sum->terms[sum->count++];
}

/* Adds factor * polynomial, times one more parameter unless that is -1. False on overflow. */
static bool add_multiple(Terms *sum, int64_t factor, const Polynomial *polynomial, int parameter) {
  for (int t = 0; t < polynomial->term_count; t++) {
    Term term = term_of(&polynomial->terms[t], parameter);
    int64_t *total = &like_term(sum, term)->coefficient, product = 0;
    if (__builtin_mul_overflow(factor, term.coefficient, &product) ||
        __builtin_add_overflow(*total, product, total))
      return false;
  }
  return true;
}

/* The greatest term in an order that multiplication respects. */
static const Monomial *leading_term(const Polynomial *polynomial) {
  const Monomial *lead = &polynomial->terms[0];
  for (int t = 1; t < polynomial->term_count; t++)
    if (memcmp(term_of(&polynomial->terms[t], -1).exponents, term_of(lead, -1).exponents, MAX_PARAMETERS) > 0)
      lead = &polynomial->terms[t];
  return lead;
}

bool polynomial_ratio(const Polynomial *dividend, const Polynomial *divisor, Linear *steps, int64_t *unit) {
  if (!divisor->term_count) return false;
  const Monomial *lead = leading_term(divisor);
  *unit = llabs(lead->coefficient);
  *steps = (Linear){0};
  Terms rest = {0};
  if (!*unit || *unit > MAX_COEFFICIENT || !add_multiple(&rest, *unit, dividend, -1)) return false;
  /* Long division, by the quotient's possible terms from the greatest down; the last is the constant. */
  int64_t common = *unit;
  for (int p = 0; p <= MAX_PARAMETERS; p++) {
    int parameter = p < MAX_PARAMETERS ? p : -1;
    int64_t quotient = like_term(&rest, term_of(lead, parameter))->coefficient / lead->coefficient;
    if (quotient && !add_multiple(&rest, -quotient, divisor, parameter)) return false;
    if (llabs(quotient) > INT32_MAX) return false;
    *(parameter < 0 ? &steps->constant : &steps->parameter[p]) = quotient;
    common = greatest_common_divisor(common, quotient);
  }
  for (int t = 0; t < rest.count; t++)
    if (rest.terms[t].coefficient) return false;
  for (int p = 0; p < MAX_PARAMETERS; p++) steps->parameter[p] /= common;
  steps->constant /= common;
  *unit /= common;
  return true;
}
