/* Storage folding (array contraction): the dimensions of an intermediate of which one order of the loops
   needs only a few values at a time. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_FOLDING_H
#define LOOPGP_LOOPIR_ANALYSIS_FOLDING_H

#include "loopir/analysis/storage.h"

/* In every access, `sign` times the subscript is the row of `loop` plus a constant, and plus one more term
   that is fixed while a copy lives. */
typedef struct {
  int length; /* of the dimension in the buffer; 0 if it keeps all its values */
  int loop, sign;
  int least; /* of those constants */
  /* The loop passes values on, so the subscript is taken modulo the length, a power of two. Else each of its
     iterations has a copy, in which the subscript counts from the first that the iteration can use. */
  bool slides;
} Fold;

/* The layout must have traced the lifetime's users, and `housing` be theirs. */
Fold fold_of(const FlatNest *flat, const Lifetime *lifetime, const Housing *housing, int dimension);
/* The constant of one access, counted from the least. */
int fold_offset(const FlatNest *flat, const Fold *fold, int statement, const Affine *subscript);
/* Whether a buffer slides along the loop, whose iterations must then not overlap in time. */
bool loop_slides_buffer(const FlatNest *flat, int loop);

#endif
