/* Immutable integer polynomials over numbered symbols. NULL stands for a result that overflowed or grew too
   large, and every operation passes it on. */
#ifndef LOOPGP_LOOPIR_LIFT_POLY_H
#define LOOPGP_LOOPIR_LIFT_POLY_H

#include "base/integer.h"
#include "base/table.h"

#include <stdbool.h>

/* Symbols below FIRST_VARIANT keep one value throughout a region. */
enum { NO_SYMBOL = -1, FIRST_VARIANT = 1 << 20, MAX_FACTORS = 5 };

typedef struct {
  int64_t coefficient;
  int degree;
  int factors[MAX_FACTORS]; /* descending */
} Term;

/* The terms descend by their factors, so the newest symbol comes first and the constant last. */
typedef struct {
  int count;
  Term terms[];
} Poly;

const Poly *poly_constant(Arena *arena, int64_t value);
const Poly *poly_symbol(Arena *arena, int symbol);
const Poly *poly_term(Arena *arena, const Term *term);
/* a + factor * b */
const Poly *poly_add(Arena *arena, const Poly *a, int64_t factor, const Poly *b);
/* factor * a + constant */
const Poly *poly_linear(Arena *arena, int64_t factor, const Poly *a, int64_t constant);
const Poly *poly_multiply(Arena *arena, const Poly *a, const Poly *b);
/* NULL unless `divisor` divides every coefficient. */
const Poly *poly_divide(Arena *arena, const Poly *a, int64_t divisor);
/* Writes `a` as slope * symbol + rest; false if it is not linear in the symbol. */
bool poly_split(Arena *arena, const Poly *a, int symbol, const Poly **slope, const Poly **rest);
const Poly *poly_substitute(Arena *arena, const Poly *a, int symbol, const Poly *value);
/* The constraint `a >= 0` with the least coefficients that admit the same integers. */
const Poly *poly_tighten(Arena *arena, const Poly *a);

bool poly_equal(const Poly *a, const Poly *b);
uint64_t poly_hash(const Poly *a);
bool poly_is_constant(const Poly *a);
int64_t poly_constant_term(const Poly *a);
/* The greatest common divisor of the coefficients; 0 for zero. */
int64_t poly_content(const Poly *a);
int poly_newest(const Poly *a);
/* The symbol that `a` consists of, or NO_SYMBOL. */
int poly_as_symbol(const Poly *a);
bool poly_mentions(const Poly *a, int symbol);
/* The coefficient of the term that is `symbol` alone. */
int64_t poly_coefficient(const Poly *a, int symbol);
static inline bool poly_is_invariant(const Poly *a) { return a && poly_newest(a) < FIRST_VARIANT; }

static inline bool term_is_variant(const Term *term) {
  return term->degree && term->factors[0] >= FIRST_VARIANT;
}
/* Takes the factors of `divisor` out of `term`, and leaves its coefficient; false if one is missing. */
bool term_divide(const Term *term, const Term *divisor, Term *quotient);

#endif
