/* How far a quotient can reach, as in `scale[(row * width + at) / block]`. */
#ifndef LOOPGP_LOOPIR_LIFT_QUOTIENTS_H
#define LOOPGP_LOOPIR_LIFT_QUOTIENTS_H

#include "loopir/lift/lifter.h"

/* The present path, on which no invariant that multiplies a varying symbol in `poly` is negative. */
const Path *assume_forward_strides(Lifter *l, const Poly *poly, Need **needs);
/* Bounds the symbol by the greatest dividend on `path` over `divisor`. Neither may be negative. */
void bound_by_greatest_quotient(Lifter *l, int id, const Poly *dividend, const Poly *divisor,
                                const Path *path, Need **needs);

#endif
