#include "loopir/affine.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

Affine affine_constant(int32_t value) { return (Affine){.constant = value}; }

Affine affine_counter(int depth) {
  Affine a = {0};
  a.counter[depth] = 1;
  return a;
}

Affine affine_parameter(int index) {
  Affine a = {0};
  a.parameter[index] = 1;
  return a;
}

/* Most rows and subscripts have none. */
static bool has_parameters(const Affine *a) {
  static const int32_t none[MAX_PARAMETERS];
  return memcmp(a->parameter, none, sizeof none) != 0;
}

static inline int32_t saturating_add(int32_t a, int64_t factor, int32_t b) {
  if (!b || !factor) return a;
  if (abs(a) > MAX_COEFFICIENT || abs(b) > MAX_COEFFICIENT || factor > MAX_COEFFICIENT ||
      factor < -MAX_COEFFICIENT)
    return MAX_COEFFICIENT + 1;
  int64_t sum = a + factor * b;
  return llabs(sum) > MAX_COEFFICIENT ? MAX_COEFFICIENT + 1 : (int32_t)sum;
}

Affine affine_add(const Affine *a, int64_t factor, const Affine *b) {
  Affine sum = *a;
  for (int i = 0; i < MAX_COUNTERS; i++)
    sum.counter[i] = saturating_add(a->counter[i], factor, b->counter[i]);
  FOR_EACH_BIT (i, affine_parameters(b))
    sum.parameter[i] = saturating_add(a->parameter[i], factor, b->parameter[i]);
  sum.constant = saturating_add(a->constant, factor, b->constant);
  return sum;
}

Affine affine_scale(int64_t factor, const Affine *a) { return affine_add(&(Affine){0}, factor, a); }

bool affine_fits(const Affine *a) {
  bool fits = abs(a->constant) <= MAX_COEFFICIENT;
  for (int i = 0; i < MAX_COUNTERS; i++) fits &= abs(a->counter[i]) <= MAX_COEFFICIENT;
  FOR_EACH_BIT (i, affine_parameters(a)) fits &= abs(a->parameter[i]) <= MAX_COEFFICIENT;
  return fits;
}

bool affine_equal(const Affine *a, const Affine *b) { return !memcmp(a, b, sizeof *a); }

bool affine_parallel(const Affine *a, const Affine *b) { return !memcmp(a, b, offsetof(Affine, constant)); }

bool affine_is_constant(const Affine *a) { return affine_parallel(a, &(Affine){0}); }

Bits affine_counters(const Affine *a) {
  Bits used = 0;
  for (int i = 0; i < MAX_COUNTERS; i++) used |= (Bits)(a->counter[i] != 0) << i;
  return used;
}

Bits affine_parameters(const Affine *a) {
  Bits used = 0;
  if (!has_parameters(a)) return used;
  for (int i = 0; i < MAX_PARAMETERS; i++) used |= (Bits)(a->parameter[i] != 0) << i;
  return used;
}

double affine_value(const Affine *a, const double *counters, const double *parameters) {
  double value = a->constant;
  for (int i = 0; counters && i < MAX_COUNTERS; i++)
    if (a->counter[i]) value += a->counter[i] * counters[i];
  for (int i = 0; i < MAX_PARAMETERS; i++)
    if (a->parameter[i]) value += a->parameter[i] * parameters[i];
  return value;
}

double polynomial_value(const Polynomial *polynomial, const double *parameters) {
  double sum = 0;
  for (int t = 0; t < polynomial->term_count; t++) {
    const Monomial *term = &polynomial->terms[t];
    double product = (double)term->coefficient;
    for (int f = 0; f < term->degree; f++) product *= parameters[term->factors[f]];
    sum += product;
  }
  return sum;
}
