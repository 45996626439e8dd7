/* Statements that a compiler is known to get wrong once it can vectorize them. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_FRAGILE_H
#define LOOPGP_LOOPIR_ANALYSIS_FRAGILE_H

#include "loopir/region.h"

/* gcc 12 fuses the multiplications and additions of a complex product when it vectorizes it, even under
   -ffp-contract=off. Such statements keep their innermost loop, so that they compile as the original does. */
Bits fragile_statements(const Region *region);

#endif
