/* Recovers an array's dimensions from the byte offsets of all accesses to it. Any choice is sound, since the
   guard tests that the dimensions fit; a poor one only makes that test fail. */
#ifndef LOOPGP_LOOPIR_LIFT_DELINEARIZE_H
#define LOOPGP_LOOPIR_LIFT_DELINEARIZE_H

#include "loopir/lift/lifter.h"

typedef struct {
  const Poly *subscripts[MAX_DIMENSIONS];
  const Poly *rest; /* the bytes that no dimension has taken yet */
} Split;

typedef struct {
  Lifter *lifter;
  const Base *base;
  Reference *const *references;
  int count;
  Split *splits;
  const Poly *strides[MAX_DIMENSIONS];
  int stride_count;
  bool is_last_proven; /* the bytes are known to stay within the last stride */
  bool is_loose, has_failed;
} Delinearization;

/* Fills in the strides, and splits each reference's offset by them. */
void choose_strides(Delinearization *work);
/* The last stride: the size of the accesses if they all tile the array, else 1. */
int64_t choose_unit(const Delinearization *work);
/* Whether the dimension, from 1, needs no test that it fits. */
bool is_typed(const Delinearization *work, int dimension);
/* A bound on `poly` throughout one instance of the statement that makes reference `r`. */
const Poly *bound_for(const Delinearization *work, int r, const Poly *poly, Side side);

#endif
