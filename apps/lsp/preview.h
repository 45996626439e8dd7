/* What can be said of a nest while the user waits: nothing is searched, written, compiled or measured. */
#ifndef LOOPGP_APPS_LSP_PREVIEW_H
#define LOOPGP_APPS_LSP_PREVIEW_H

#include "apps/lsp/chain.h"
#include "apps/lsp/work.h"

/* The server's options, less whatever would compile or run the user's code unasked. */
Options *options_to_predict(const Work *work, const Parsed *parsed);
/* The nests on the place's lines as they are written or, with the `chain` that is there, as that
   leaves them. The outcome has its details, and lives in the work's arena. */
const Outcome *preview(const Work *work, const Place *place, const Chain *chain);
/* These return NULL where the outcome has nothing on the place's loop. */
const LoopOutcome *preview_loop(const Outcome *outcome, const Place *place);
const RegionOutcome *preview_region(const Outcome *outcome, const Place *place);

#endif
