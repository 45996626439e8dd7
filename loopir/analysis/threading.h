/* Which loops may run on threads. The layout must have traced the loop's statements. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_THREADING_H
#define LOOPGP_LOOPIR_ANALYSIS_THREADING_H

#include "loopir/analysis/legality.h"

/* An array that a loop only updates, and of which each thread or lane can keep a partial result. */
typedef struct {
  int array;
  Update update;
  const Var *variable;
  const Type *element;
  int64_t length;     /* of a table, at the likely sizes; 0 for a scalar */
  const Node *member; /* if there is no `variable`: the pointer in a struct that leads to the table */
  bool is_extreme;    /* see find_lane_reductions */
  Affine low, high;   /* its first and last subscript, in parameters */
} Reduction;

enum { MAX_REDUCTIONS = 16, MAX_PARTIALS = 8 };

typedef struct {
  Reduction items[MAX_REDUCTIONS];
  int count;
} Reductions;

/* Adds the reduction for one dependence among `statements`. Returns false if there is none. */
bool reductions_add(const FlatNest *flat, Bits statements, const Dependence *dependence,
                    Reductions *reductions);
/* Finds the reductions for the updates among `statements` that the loop at `depth` carries. Returns false if
   one of them cannot be reduced. */
bool find_reductions(const FlatNest *flat, Bits statements, int depth, Reductions *reductions);
/* The same for an unrolled loop, whose copies can share out only scalars that no partial result overflows. */
bool find_partials(const FlatNest *flat, Bits statements, int depth, Reductions *reductions);
bool reductions_have_table(const Reductions *reductions);
bool statements_stay_on_thread(const Region *region, Bits statements);
/* Whether threads may run them at all. */
bool statements_may_share(const Region *region, Bits statements);
/* Fills `reductions` too. */
bool loop_may_thread(const FlatNest *flat, int loop, Reductions *reductions);
/* Whether the loop and its only child may be threaded along their antidiagonals. */
bool loop_may_wavefront(const FlatNest *flat, int loop);

#endif
