/* Integer expressions of the generated loops, as sums of terms that know how large they can get. */
#ifndef LOOPGP_EMIT_LOOPS_SUM_H
#define LOOPGP_EMIT_LOOPS_SUM_H

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* At most `slope` times the largest parameter's magnitude, plus `offset`. */
typedef struct {
  double slope, offset;
} Magnitude;

typedef struct {
  int64_t coefficient;
  const char *text; /* needs no parentheses */
  Magnitude magnitude;
} Term;

typedef struct {
  const Term *terms;
  int count;
  int64_t constant;
} Sum;

static inline Sum sum_constant(int64_t value) { return (Sum){.constant = value}; }
Sum sum_atom(Arena *arena, const char *text, Magnitude magnitude);
/* Returns a + factor * b. */
Sum sum_add(Arena *arena, Sum a, int64_t factor, Sum b);
Sum sum_scale(Arena *arena, int64_t factor, Sum a);
static inline Sum sum_offset(Sum a, int64_t offset) { return (Sum){a.terms, a.count, a.constant + offset}; }
static inline bool sum_is_atom(Sum a) { return a.count == 1 && a.terms[0].coefficient == 1 && !a.constant; }
/* A bound on the sum and on every step of computing it. */
Magnitude sum_magnitude(Sum a);
Magnitude magnitude_either(Magnitude a, Magnitude b);
const char *sum_print(Arena *arena, Sum a);

#endif
