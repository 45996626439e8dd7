/* When documents are surveyed: one at a time, in a child process, and only once typing has paused. */
#ifndef LOOPGP_APPS_LSP_BACKGROUND_H
#define LOOPGP_APPS_LSP_BACKGROUND_H

#include "apps/lsp/task.h"

/* Zero is idle. */
typedef struct {
  Document *document; /* that is being surveyed */
  Child child;
  double quiet_from; /* no survey starts before this time */
} Background;

/* Before a document changes or closes. With `is_typing`, the next survey waits for a pause. */
void background_interrupt(Background *background, bool is_typing);
/* Starts a survey if one is due; `work` lacks only the document. Returns the milliseconds after which to call
   again, or -1. */
int background_start(Background *background, Work work, Document *documents);
/* Reads from the child. Returns its document if that has new findings, or its survey has ended. */
Document *background_continue(Background *background);

#endif
