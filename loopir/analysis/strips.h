/* Strip-mining with the strips as a new source loop, so that domains and subscripts can refer to the strip.
 */
#ifndef LOOPGP_LOOPIR_ANALYSIS_STRIPS_H
#define LOOPGP_LOOPIR_ANALYSIS_STRIPS_H

#include "loopir/analysis/pipeline.h"

/* The same statements with the stages in one loop over strips of `size` iterations, to which the
   intermediates are private. NULL if that is too much to analyse. There must be room for one more loop and
   counter. */
const Body *body_in_strips(const Body *body, const Pipeline *pipeline, int size);

#endif
