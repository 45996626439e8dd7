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

#endif
