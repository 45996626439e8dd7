/* Loops so short, at sizes that the file or the user gave, that they are best unrolled in full, with the loop
   around them as lanes. Where such a size is a variable, the fast path is written for its value, which the
   guard tests. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_SHORT_LOOPS_H
#define LOOPGP_LOOPIR_ANALYSIS_SHORT_LOOPS_H

#include "loopir/analysis/body.h"

enum { MAX_SHORT_TRIPS = 9 };

/* The statement's counters that have a few values, whatever the others are. */
Bits short_counters(const Body *body, int statement);
/* Whether the statement has loops inside it, and each spans only a few elements. */
bool statement_has_short_sweeps(const Body *body, int index);
/* The parameters that make loops short, and are variables rather than constants. */
Bits short_parameters(const Body *body, Bits statements);

#endif
