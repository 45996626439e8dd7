/* The range of a subscript that no single pass over an index array can give, as in `x[start[near[i][k]] + j]`
   with k below `count[i]`. The guard walks the same loops, with nothing in them but those loads. */
#ifndef LOOPGP_LOOPIR_LIFT_SCANS_H
#define LOOPGP_LOOPIR_LIFT_SCANS_H

#include "loopir/lift/lifter.h"

typedef LIST(Reference *) ScannedReferences;

/* Replaces what each of them takes from data by one symbol with known bounds, where a scan can find those. */
void plan_scans(Lifter *l, ScannedReferences references);
/* Has a scan find the first and the last `row`, an affine index, at which the original comes to `load`. */
bool scan_rows(Lifter *l, const Reference *load, const Poly *row, const Poly *ends[2]);

#endif
