/* Sizes from a profile. Like all estimates they steer the model, and prove nothing. */
#ifndef LOOPGP_LOOPIR_LIFT_MEASURED_H
#define LOOPGP_LOOPIR_LIFT_MEASURED_H

#include "loopir/region.h"

/* The value that an expression had where the loops at `place` started. */
typedef struct MeasuredSize {
  Span place;
  const char *name;
  double value;
} MeasuredSize;

/* What a profile calls the parameter. NULL for one that it leaves out: a constant, which another build may
   change, or one that only an inspection yields. */
const char *measured_name(Arena *arena, const Region *region, int parameter);
/* From the smallest measured place around the region. NAN if there is none with that name. */
double measured_value(const Region *region, const char *name);
/* NAN also where --param has a say. */
double measured_parameter(Arena *arena, const Region *region, int parameter);

#endif
