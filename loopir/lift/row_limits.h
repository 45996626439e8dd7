/* Keeps subscripts within the rows that an array's type gives it. C demands that, but programs do not always
   obey, so it is either proved or left to the guard as a Fact. */
#ifndef LOOPGP_LOOPIR_LIFT_ROW_LIMITS_H
#define LOOPGP_LOOPIR_LIFT_ROW_LIMITS_H

#include "loopir/lift/lifter.h"

typedef struct {
  const Poly *room; /* at least zero */
  const Path *path;
  bool is_proved;
} RowLimit;

typedef LIST(RowLimit) RowLimits;

/* One reference's place in a row. */
typedef struct {
  const Reference *reference;
  int row_size;     /* a symbol */
  const Poly *step; /* the bytes that the subscript counts; NULL if it counts single bytes */
  const Poly *subscript;
  bool is_one_row; /* the reference starts from the same row throughout */
} RowPlace;

/* Adds what keeps the place in its row. False if nothing bounds it, or if it seems to leave. */
bool row_limits_add(Lifter *l, RowLimits *limits, const RowPlace *place);
/* Has the guard test those that are not proved. */
void row_limits_commit(Lifter *l, RowLimits limits);

#endif
