/* Where a temporary lives in one order of the loops, and how many copies of it are live at once. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_STORAGE_H
#define LOOPGP_LOOPIR_ANALYSIS_STORAGE_H

#include "loopir/analysis/legality.h"

typedef struct {
  int home;      /* the loop in whose body it is declared, or -1 */
  bool is_local; /* it lives within one pass through one run, even of jammed loops */
  Bits open;     /* the private counters that differ among its live copies; none for a single copy */
  /* For an open counter, the tile loop or jammed loop that confines it to one stride, or -1. */
  int windows[MAX_COUNTERS];
} Housing;

/* The layout must have traced the lifetime's users. */
Housing storage_of(const FlatNest *flat, const Lifetime *lifetime);
bool loop_houses_temporary(const FlatNest *flat, int loop);
/* Whether emit/ can give the temporary several copies. */
bool lifetime_can_expand(const Region *region, const Lifetime *lifetime);

/* Whether the array stands for one of the user's throughout the region, in another layout; see Relayout. */
static inline bool array_is_copy(const Array *array) {
  return array->is_temporary && !array->private_depth && !array->variable && !array->scratch &&
         !array->is_intermediate;
}

/* Whether a step made the buffer up, so that it has no place in the user's memory, and no real strides. */
static inline bool array_is_made_up(const Array *array) {
  return array->is_temporary && !array->variable && !array->base.expression;
}

/* A copy's rows have an odd multiple of this many elements, so that its columns spread over a cache's sets.
 */
enum { COPY_ROW_UNIT = 8 };
static inline int64_t copy_row_length(int64_t elements) {
  return (elements + COPY_ROW_UNIT - 1) / (2 * (int64_t)COPY_ROW_UNIT) * 2 * COPY_ROW_UNIT + COPY_ROW_UNIT;
}

#endif
