/* Loops so short, at sizes that the file or the user gave, that they are best unrolled in full, with the loop
   around them as lanes. Where such a size is a variable, the fast path is written for its value, which the
   guard tests. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_SHORT_LOOPS_H
#define LOOPGP_LOOPIR_ANALYSIS_SHORT_LOOPS_H

#include "loopir/analysis/body.h"

enum { MAX_SHORT_TRIPS = 9 };

/* The statement's counters that have a few values, whatever the others are. */
Bits short_counters(const Body *body, int statement);
/* What a compiler sees of a short loop's bounds, from best to worst. */
typedef enum {
  BOUNDS_LITERAL,
  BOUNDS_MACRO,    /* constants that loopgp leaves symbolic */
  BOUNDS_ARGUMENT, /* variables that the guard can fix; see short_parameters */
  BOUNDS_VARYING   /* known only at run time, as a field is, or a window that is cut off at the border */
} ShortBounds;

/* For one of those counters. */
ShortBounds short_bounds(const Body *body, int statement, int counter);
/* Whether each loop inside the statement spans only a few elements, and a compiler could unroll them and
   make vectors of the loop around it. */
bool statement_has_short_sweeps(const Body *body, int index);
/* The parameters that make loops short, and are variables rather than constants. */
Bits short_parameters(const Body *body, Bits statements);

#endif
