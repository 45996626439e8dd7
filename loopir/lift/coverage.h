/* Array kill analysis on the references of a walk: whether certain writes cover what a reference touches. It
   sees into callees and into the loops and branches inside a statement, which a region's accesses blur. */
#ifndef LOOPGP_LOOPIR_LIFT_COVERAGE_H
#define LOOPGP_LOOPIR_LIFT_COVERAGE_H

#include "loopir/lift/poly_sets.h"
#include "loopir/lift/state.h"

typedef struct {
  Lifter *lifter;
  isl_ctx *context;
  Reference *const *references; /* all those to one base in one loop, in the order of the walk */
  int count;
  const Poly *object_bytes; /* of the whole object that the base points to, or NULL */
  Need *needs;              /* of the proofs so far */
  Constraints conditions;   /* likewise, on invariants */
} Coverage;

/* Whether each iteration of the loop whose body is on `body` reads only bytes that it has written. */
bool coverage_of_reads(Coverage *coverage, const Path *body);
/* Whether the last iteration of that loop writes every byte that any other may write. */
bool coverage_by_last_iteration(Coverage *coverage, const Path *body);

#endif
