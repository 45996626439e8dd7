/* Pipelines: loops in a row, of which all but the last only fill intermediates for later ones. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_PIPELINE_H
#define LOOPGP_LOOPIR_ANALYSIS_PIPELINE_H

#include "loopir/analysis/body.h"

enum { MAX_STAGES = 8 };

/* To run its iterations from a to b, the last stage needs this one's from a + low to b + high. */
typedef struct {
  const SourceLoop *loop;
  Bits statements;
  Affine low, high; /* in parameters */
} Stage;

typedef struct {
  Stage stages[MAX_STAGES];
  int count;
  Bits statements, intermediates;
  LIST(Affine) conditions; /* the stages are right if these, in parameters, are at least zero */
} Pipeline;

/* The longest one that ends in the source loop with this index, or NULL. Any iteration of a stage before the
   last may run again, or early, if the intermediates are private to the iterations that need it. */
const Pipeline *pipeline_ending_in(const Body *body, int loop);

#endif
