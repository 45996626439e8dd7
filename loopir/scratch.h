/* What lifting has proved of an array that loops fill before they read it, however deep in statements and
   callees they do so. */
#ifndef LOOPGP_LOOPIR_SCRATCH_H
#define LOOPGP_LOOPIR_SCRATCH_H

#include "loopir/region.h"

enum { MAX_SCRATCH_CONDITIONS = 4, MAX_SCRATCH_LENGTHS = 4 };

/* Each iteration of `loop` reads only what it has written itself. */
typedef struct Refill {
  const SourceLoop *loop;
  Affine conditions[MAX_SCRATCH_CONDITIONS]; /* provided that these, in parameters, are at least zero */
  int condition_count;
  /* By depth, this loop and those around it whose last iteration writes all that the others write here. */
  Bits last_writes_all;
} Refill;

typedef struct Scratch {
  const Refill *refills; /* none lies inside another */
  int refill_count;
  bool is_used_elsewhere; /* in the region */
  bool is_allocated;      /* the base is a local that holds what malloc gave this function */
  /* The greatest of these many elements from the base hold all that the loops touch; none if unknown. */
  Affine lengths[MAX_SCRATCH_LENGTHS];
  int length_count;
} Scratch;

/* The constraint that holds in all iterations of `loop` but the last; false if there is no single one. */
bool loop_goes_on(const SourceLoop *loop, Affine *constraint);

#endif
