/* Blocked elimination. Each iteration of a pivot loop updates a matrix from one of its rows and one of its
   columns, as in Gaussian elimination or Floyd-Warshall. A strip of those iterations can run in three phases:
   on the strip's own rows, on its columns in the other rows, and on the rest. Where a later phase needs a
   value that an earlier one overwrites, it reads a snapshot. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_PANELS_H
#define LOOPGP_LOOPIR_ANALYSIS_PANELS_H

#include "loopir/analysis/body.h"

typedef enum { PHASE_ROWS, PHASE_COLUMNS, PHASE_REST, PHASE_COUNT } Phase;
typedef enum { SIDE_BEFORE, SIDE_INSIDE, SIDE_AFTER, SIDE_COUNT } Side;

typedef struct {
  const Body *body;         /* with a loop over the strips, and in it a copy of the loops for each phase */
  Bits columns[SIDE_COUNT]; /* the statements, by where their column lies from the strip */
} Panels;

/* Whether the loop, which holds `statements`, has the shape of a pivot loop. */
bool loop_has_pivots(const Body *body, const SourceLoop *loop, Bits statements);
/* NULL if the phases would change the results. The loop must have pivots. */
const Panels *panels_of(const Body *body, const SourceLoop *loop, Bits statements, int size);

#endif
