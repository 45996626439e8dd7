/* Takes a statement apart into what computes the terms of its accumulations, and the accumulations. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_TERMS_H
#define LOOPGP_LOOPIR_ANALYSIS_TERMS_H

#include "loopir/analysis/revision.h"

/* Adds the parent's statement `index` to the revision: as a statement that leaves the `accumulators` alone
   and stores terms in new temporaries, and then one for each place that used them. Returns false, having
   added nothing, if it cannot be taken apart or has no terms. `accumulators` has an entry for each array. */
bool terms_split(Revision *revision, int index, const bool *accumulators);

#endif
