/* What can be said of a nest while the user waits: nothing is written, compiled or measured. */
#ifndef LOOPGP_APPS_LSP_PREVIEW_H
#define LOOPGP_APPS_LSP_PREVIEW_H

#include "apps/lsp/work.h"

/* A short search of the nests on these lines or, unless it is NULL, a run of `program` on the first of them.
   The outcome has its details, and lives in the work's arena. */
const Outcome *preview(const Work *work, const Place *place, const char *program);
/* These return NULL where the outcome has nothing on the place's loop. */
const LoopOutcome *preview_loop(const Outcome *outcome, const Place *place);
const RegionOutcome *preview_region(const Outcome *outcome, const Place *place);
/* How many times as fast the rewritten regions together are predicted to run; 0 if there are none. */
double predicted_gain(const Outcome *outcome);

#endif
