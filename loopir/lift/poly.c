#include "loopir/lift/poly.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_POLY_TERMS = 32 };

typedef struct {
  Term terms[MAX_POLY_TERMS];
  int count;
  bool has_failed;
} Sum;

static void sum_start(Sum *sum) {
  sum->count = 0;
  sum->has_failed = false;
}

static int compare_factors(const Term *a, const Term *b) {
  for (int f = 0; f < a->degree && f < b->degree; f++)
    if (a->factors[f] != b->factors[f]) return a->factors[f] - b->factors[f];
  return a->degree - b->degree;
}

static void sum_add(Sum *sum, Term term, int64_t factor) {
  sum->has_failed |= __builtin_mul_overflow(term.coefficient, factor, &term.coefficient);
  int at = 0;
  while (at < sum->count && compare_factors(&sum->terms[at], &term) > 0) at++;
  Term *place = &sum->terms[at];
  if (at < sum->count && !compare_factors(place, &term)) {
    sum->has_failed |= __builtin_add_overflow(place->coefficient, term.coefficient, &place->coefficient);
  } else if (sum->count == MAX_POLY_TERMS) {
    sum->has_failed = true;
  } else {
    memmove(place + 1, place, sizeof term * (size_t)(sum->count++ - at));
    *place = term;
  }
}

static const Poly *sum_finish(Arena *arena, const Sum *sum) {
  if (sum->has_failed) return NULL;
  Poly *poly = arena_alloc(arena, sizeof *poly + sizeof(Term) * (size_t)sum->count);
  for (int t = 0; t < sum->count; t++) {
    /* Without the least value, every coefficient can be negated. */
    if (sum->terms[t].coefficient == INT64_MIN) return NULL;
    if (sum->terms[t].coefficient) poly->terms[poly->count++] = sum->terms[t];
  }
  return poly;
}

const Poly *poly_term(Arena *arena, const Term *term) {
  Sum sum;
  sum_start(&sum);
  sum_add(&sum, *term, 1);
  return sum_finish(arena, &sum);
}

const Poly *poly_constant(Arena *arena, int64_t value) { return poly_term(arena, &(Term){value}); }

const Poly *poly_symbol(Arena *arena, int symbol) { return poly_term(arena, &(Term){1, 1, {symbol}}); }

const Poly *poly_add(Arena *arena, const Poly *a, int64_t factor, const Poly *b) {
  if (!a || !b) return NULL;
  Sum sum;
  sum_start(&sum);
  for (int t = 0; t < a->count; t++) sum_add(&sum, a->terms[t], 1);
  for (int t = 0; t < b->count; t++) sum_add(&sum, b->terms[t], factor);
  return sum_finish(arena, &sum);
}

const Poly *poly_linear(Arena *arena, int64_t factor, const Poly *a, int64_t constant) {
  return poly_add(arena, poly_constant(arena, constant), factor, a);
}

const Poly *poly_multiply(Arena *arena, const Poly *a, const Poly *b) {
  if (!a || !b) return NULL;
  Sum sum;
  sum_start(&sum);
  for (const Term *x = a->terms; x < a->terms + a->count; x++) {
    for (const Term *y = b->terms; y < b->terms + b->count; y++) {
      if (x->degree + y->degree > MAX_FACTORS) return NULL;
      Term product = {x->coefficient};
      for (int i = 0, j = 0; i < x->degree || j < y->degree;) {
        bool takes_x = j == y->degree || (i < x->degree && x->factors[i] > y->factors[j]);
        product.factors[product.degree++] = takes_x ? x->factors[i++] : y->factors[j++];
      }
      sum_add(&sum, product, y->coefficient);
    }
  }
  return sum_finish(arena, &sum);
}

const Poly *poly_divide(Arena *arena, const Poly *a, int64_t divisor) {
  if (!a || !divisor || poly_content(a) % divisor) return NULL;
  Poly *quotient = arena_copy(arena, a, sizeof *a + sizeof(Term) * (size_t)a->count);
  for (int t = 0; t < a->count; t++) quotient->terms[t].coefficient /= divisor;
  return quotient;
}

bool term_divide(const Term *term, const Term *divisor, Term *quotient) {
  Term left = {term->coefficient};
  int matched = 0;
  for (int f = 0; f < term->degree; f++) {
    if (matched < divisor->degree && term->factors[f] == divisor->factors[matched])
      matched++;
    else
      left.factors[left.degree++] = term->factors[f];
  }
  *quotient = left;
  return matched == divisor->degree;
}

bool poly_split(Arena *arena, const Poly *a, int symbol, const Poly **slope, const Poly **rest) {
  if (!a) return false;
  const Term alone = {1, 1, {symbol}};
  Sum with, without;
  sum_start(&with);
  sum_start(&without);
  for (int t = 0; t < a->count; t++) {
    Term once, twice;
    bool has_symbol = term_divide(&a->terms[t], &alone, &once);
    if (has_symbol && term_divide(&once, &alone, &twice)) return false;
    sum_add(has_symbol ? &with : &without, once, 1);
  }
  *slope = sum_finish(arena, &with);
  *rest = sum_finish(arena, &without);
  return true;
}

const Poly *poly_substitute(Arena *arena, const Poly *a, int symbol, const Poly *value) {
  const Poly *slope, *rest;
  if (!poly_split(arena, a, symbol, &slope, &rest)) return NULL;
  return slope->count ? poly_add(arena, rest, 1, poly_multiply(arena, slope, value)) : a;
}

const Poly *poly_tighten(Arena *arena, const Poly *a) {
  if (!a) return NULL;
  int64_t constant = poly_constant_term(a);
  const Poly *varying = poly_linear(arena, 1, a, -constant);
  int64_t content = poly_content(varying);
  if (content <= 1) return a;
  return poly_linear(arena, 1, poly_divide(arena, varying, content), floor_quotient(constant, content));
}

bool poly_equal(const Poly *a, const Poly *b) {
  if (!a || !b || a->count != b->count) return false;
  for (int t = 0; t < a->count; t++)
    if (a->terms[t].coefficient != b->terms[t].coefficient || compare_factors(&a->terms[t], &b->terms[t]))
      return false;
  return true;
}

uint64_t poly_hash(const Poly *a) {
  uint64_t hash = 0;
  for (const Term *term = a->terms; term < a->terms + a->count; term++)
    hash = hash_bytes(hash_mix(hash, (uint64_t)term->coefficient), term->factors,
                      sizeof(int) * (size_t)term->degree);
  return hash;
}

bool poly_is_constant(const Poly *a) { return a && poly_newest(a) == NO_SYMBOL; }

int64_t poly_constant_term(const Poly *a) {
  return a->count && !a->terms[a->count - 1].degree ? a->terms[a->count - 1].coefficient : 0;
}

int64_t poly_content(const Poly *a) {
  int64_t content = 0;
  for (int t = 0; t < a->count; t++) content = greatest_common_divisor(content, a->terms[t].coefficient);
  return content;
}

int poly_newest(const Poly *a) { return a->count && a->terms[0].degree ? a->terms[0].factors[0] : NO_SYMBOL; }

int poly_as_symbol(const Poly *a) {
  return a && a->count == 1 && a->terms[0].degree == 1 && a->terms[0].coefficient == 1 ? poly_newest(a)
                                                                                       : NO_SYMBOL;
}

bool poly_mentions(const Poly *a, int symbol) {
  for (int t = 0; a && t < a->count; t++)
    for (int f = 0; f < a->terms[t].degree; f++)
      if (a->terms[t].factors[f] == symbol) return true;
  return false;
}

int64_t poly_coefficient(const Poly *a, int symbol) {
  for (int t = 0; t < a->count; t++)
    if (a->terms[t].degree == 1 && a->terms[t].factors[0] == symbol) return a->terms[t].coefficient;
  return 0;
}
