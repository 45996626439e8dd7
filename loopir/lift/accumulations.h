/* Finds the forms in which C code accumulates into a place: sums, products, extremes and bitwise folds. */
#ifndef LOOPGP_LOOPIR_LIFT_ACCUMULATIONS_H
#define LOOPGP_LOOPIR_LIFT_ACCUMULATIONS_H

#include "loopir/region.h"

enum { MAX_ACCUMULATED_TERMS = 8 };

typedef struct {
  const Node *value; /* NULL for the 1 of ++ and -- */
  bool is_subtracted;
} Term;

/* Its value is not used, and in exact arithmetic it commutes with others of its kind. */
typedef struct {
  Update kind;
  const Node *expression; /* the assignment */
  const Node *uses[3];    /* each lvalue that names the place, without parentheses; the target first */
  int use_count;
  Term terms[MAX_ACCUMULATED_TERMS];
  int term_count;
  bool may_overflow; /* it computes in a signed type that another order of the terms could exceed */
} Accumulation;

typedef LIST(Accumulation) Accumulations;

Accumulations accumulations_in(Arena *arena, const Node *statement);
/* +1 if no term of the sum is negative, -1 if none is positive, else 0. */
int accumulation_sign(const Accumulation *sum);

#endif
