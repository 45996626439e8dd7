/* A test in the source that the fast path leaves out, since the guard has found it true in every iteration.
 */
#ifndef LOOPGP_LOOPIR_ANALYSIS_PREMISE_H
#define LOOPGP_LOOPIR_ANALYSIS_PREMISE_H

#include "ast/node.h"
#include "loopir/region.h"

typedef struct Premise {
  const Node *scan;  /* the loops around it, with nothing in them but what it needs */
  const Node *holds; /* an int that starts at 1, and that `scan` clears where the fast path would be wrong */
  Nodes loads;       /* of the scan, as they stand in the source */
} Premise;

/* Whether the scan, run once the rest of the guard has held, sees what the original's tests would see, and
   that rest evaluates nothing which a failing test would have skipped. */
bool premise_may_be_scanned(const Region *region);

#endif
