/* Integer expressions of the generated loops, as sums of terms that know how large they can get. */
#ifndef LOOPGP_EMIT_LOOPS_SUM_H
#define LOOPGP_EMIT_LOOPS_SUM_H

#include "ast/ast.h"

/* At most `slope` times the largest parameter's magnitude, plus `offset`. */
typedef struct {
  double slope, offset;
} Magnitude;

typedef struct Atom Atom;

typedef struct {
  int64_t coefficient;
  const Atom *atom;
} Term;

typedef struct {
  const Term *terms;
  int count;
  int64_t constant;
} Sum;

typedef enum {
  ATOM_VALUE, /* node / divisor, which is exact: a tile loop's variable counts elements, and its axis tiles */
  ATOM_MIN,   /* of a and b */
  ATOM_MAX,
  ATOM_FLOOR,   /* a / divisor, rounded down */
  ATOM_QUOTIENT /* the same, where a is not negative */
} AtomKind;

struct Atom {
  AtomKind kind;
  const Node *node;
  Sum a, b;
  int64_t divisor;
  Magnitude magnitude;
};

static inline Sum sum_constant(int64_t value) { return (Sum){.constant = value}; }
Sum sum_value(Arena *arena, const Node *node, Magnitude magnitude);
/* `magnitude` is that of the quotient. */
Sum sum_exact_quotient(Arena *arena, const Node *node, int64_t divisor, Magnitude magnitude);
/* `kind` is ATOM_MIN or ATOM_MAX. */
Sum sum_extreme(Arena *arena, AtomKind kind, Sum a, Sum b);
/* `kind` is ATOM_FLOOR or ATOM_QUOTIENT. */
Sum sum_divide(Arena *arena, AtomKind kind, Sum a, int64_t divisor);
/* Returns a + factor * b. */
Sum sum_add(Arena *arena, Sum a, int64_t factor, Sum b);
Sum sum_scale(Arena *arena, int64_t factor, Sum a);
static inline Sum sum_offset(Sum a, int64_t offset) { return (Sum){a.terms, a.count, a.constant + offset}; }

/* A bound on multiples of `stride` that is above stride * k just where k is at most `last`. */
Sum sum_end(Arena *arena, Sum last, int64_t stride);
/* If the sum is a lone minimum or maximum: the same, with the factor and the constant moved inside. */
Sum sum_distributed(Arena *arena, Sum a);
/* The least factor that leaves no division in the sum's ATOM_VALUEs. */
int64_t sum_denominator(Sum a);

bool atom_equal(const Atom *a, const Atom *b);
bool sum_is_extreme(Sum a);
/* The variable that the sum is, with this coefficient and nothing else; or NULL. */
const Var *sum_variable(Sum a, int64_t coefficient);
/* A bound on the sum and on every step of computing it. */
Magnitude sum_magnitude(Sum a);
Magnitude magnitude_either(Magnitude a, Magnitude b);

#endif
