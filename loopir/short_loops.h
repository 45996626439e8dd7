/* Loops so short, at sizes that the file or the user gave, that a compiler unrolls them and vectorizes the
   loop around them. It can do so only while it sees the sizes as constants, which a parallel region hides; so
   the fast path is written for those values, and the guard tests them. */
#ifndef LOOPGP_LOOPIR_SHORT_LOOPS_H
#define LOOPGP_LOOPIR_SHORT_LOOPS_H

#include "loopir/body.h"

enum { MAX_SHORT_TRIPS = 9 };

/* The statement's counters that have a few values, whatever the others are. */
Bits short_counters(const Body *body, int statement);
/* Whether the statement has loops inside it, and each spans only a few elements. */
bool statement_has_short_sweeps(const Body *body, int statement);
/* The parameters that make loops short, and are variables rather than constants. */
Bits short_parameters(const Body *body);

#endif
