/* What a rewrite does, in words. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_DESCRIPTION_H
#define LOOPGP_LOOPIR_ANALYSIS_DESCRIPTION_H

#include "loopir/analysis/plan.h"

/* One sentence in the user's names, without a capital or a full stop, such as "tiles of 256x192 over i and k,
   8x8 results held in registers, threads over i". */
const char *rewrite_describe(Arena *arena, const Nest *nest, const Plan *plan);

#endif
