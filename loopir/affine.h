/* Affine expressions over a statement's counters and a region's parameters, and polynomials in parameters. */
#ifndef LOOPGP_LOOPIR_AFFINE_H
#define LOOPGP_LOOPIR_AFFINE_H

#include "base/bits.h"

enum {
  MAX_COUNTERS = 8,
  MAX_PARAMETERS = 23,
  /* Below this, sums of products of coefficients cannot overflow 64 bits. A larger literal is a parameter. */
  MAX_COEFFICIENT = 1 << 24,
  MAX_DEGREE = 4,
  MAX_TERMS = 6
};

typedef struct {
  int32_t counter[MAX_COUNTERS]; /* outermost first */
  int32_t parameter[MAX_PARAMETERS];
  int32_t constant;
} Affine;

Affine affine_constant(int32_t value);
Affine affine_counter(int depth);
Affine affine_parameter(int index);
/* Returns a + factor * b, saturated just past MAX_COEFFICIENT so that affine_fits notices. */
Affine affine_add(const Affine *a, int64_t factor, const Affine *b);
Affine affine_scale(int64_t factor, const Affine *a);
bool affine_fits(const Affine *a);
bool affine_equal(const Affine *a, const Affine *b);
/* Equal but for the constant. */
bool affine_parallel(const Affine *a, const Affine *b);
bool affine_is_constant(const Affine *a);
Bits affine_counters(const Affine *a);
Bits affine_parameters(const Affine *a);
/* `counters` may be NULL for all zeros. */
double affine_value(const Affine *a, const double *counters, const double *parameters);

typedef struct {
  int64_t coefficient;
  int8_t degree;
  int8_t factors[MAX_DEGREE]; /* parameters, ascending */
} Monomial;

typedef struct {
  Monomial terms[MAX_TERMS];
  int term_count;
} Polynomial;

double polynomial_value(const Polynomial *polynomial, const double *parameters);

#endif
