/* The greatest values that affine expressions take on domains, in terms of the parameters. A least value is
   found as the greatest of the negated expression. */
#ifndef LOOPGP_EMIT_GUARD_EXTREMES_H
#define LOOPGP_EMIT_GUARD_EXTREMES_H

#include "emit/guard/number.h"

/* floor(numerator / divisor), less what a loop with a step falls short of its limit, if that is known. */
typedef struct {
  Linear numerator;
  int64_t divisor;
  const Affine *limit; /* `room - step * counter`, or NULL */
  int64_t scale;       /* the shortfall is `scale * (room % step)` */
} Bound;

/* The least of some upper bounds; without any, there is no limit. It means nothing for an empty domain. */
typedef LIST(Bound) Ceiling;

/* Ceilings for several expressions on one domain. */
typedef struct {
  Ceiling ceilings[MAX_DIMENSIONS];
  isl_set *when; /* the parameter values for which they matter; the builder owns it */
} Peak;

/* Peaks of which none is as high as another in every place. */
typedef LIST(Peak) Peaks;

bool domains_are_equal(const Domain *a, const Domain *b);
/* Of `sign` times `value`, which may be NULL for one that nothing bounds. */
Ceiling ceiling_of(Builder *builder, const Domain *domain, int sign, const Affine *value);
/* The one-dimensional set of all values up to it. */
isl_set *ceiling_set(const Builder *builder, Ceiling ceiling);
/* Whether it is a single bound without a division. */
bool ceiling_is_linear(Ceiling ceiling);
/* It must have a limit. Returns `sign` times its value. */
Number ceiling_number(Builder *builder, Ceiling ceiling, int sign);

/* Adds the peak of `count` ceilings on `domain`, unless another covers it, and drops those that it covers. */
void peaks_add(Builder *builder, Peaks *peaks, const Ceiling *ceilings, int count, const Domain *domain);
/* For peaks of one ceiling: `sign` times (the greatest plus `amount`). There must be one, and all with
 * limits. */
Number peaks_number(Builder *builder, Peaks peaks, int sign, int64_t amount);
/* For peaks of one ceiling: all values up to any of them, where it matters. */
isl_set *peaks_set(const Builder *builder, Peaks peaks);

/* How many values lie between the least and the greatest; `lows` are of the negated expressions. */
Number span_number(Builder *builder, Peaks lows, Peaks highs);
/* How many values a counter spans in all; false unless that is affine. */
bool counter_range(Builder *builder, const Statement *statement, int depth, Linear *count);
/* The product of the ranges of some of the statement's counters. */
Number instances_number(Builder *builder, const Statement *statement, Bits counters);

#endif
