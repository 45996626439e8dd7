/* The survey of a document, which runs in the background. It is the run of `loopgp analyze`, so the two
   agree.

   It has two stages, each a member of a message: "blocks", which is quick, and "nests". Their lists:
     lenses       title, and the kind of action that a click takes, if any
     diagnostics  severity, code, message
     loops        number, verdict, text, and any of reason, advice and rewrite; the place is the header
     regions      gain (0 for one that is kept), cost */
#ifndef LOOPGP_APPS_LSP_SURVEY_H
#define LOOPGP_APPS_LSP_SURVEY_H

#include "apps/lsp/work.h"

/* Sends the first stage, and returns the second, which is empty for a text with errors. */
json_t *survey_document(const Work *work);

#endif
