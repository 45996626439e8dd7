/* Constraints on polynomials as isl sets. Each product of symbols is a dimension of its own, so a set may
   have more points than the constraints have solutions. */
#ifndef LOOPGP_LOOPIR_LIFT_POLY_SETS_H
#define LOOPGP_LOOPIR_LIFT_POLY_SETS_H

#include "loopir/lift/poly.h"
#include "loopir/sets.h"

typedef LIST(const Poly *) Constraints; /* each is at least zero */
typedef LIST(Term) Columns;

/* Gives the products of older symbols than `first_bound` a column each. */
void columns_add(Arena *arena, Columns *columns, Constraints constraints, int first_bound);
/* Whether none is NULL, and the symbols from `first_bound` on have only numbers as factors. */
bool constraints_are_linear(Constraints constraints, int first_bound);
/* The values of the columns for which some values of the other symbols meet the constraints.
 */
isl_set *constraints_set(Arena *arena, isl_ctx *context, Columns columns, Constraints constraints);
/* Those of a set without divisions that are small enough to write. Borrows `set`. */
Constraints constraints_of(Arena *arena, Columns columns, isl_basic_set *set);

#endif
