/* One request about a document, as the process that answers it sees it. */
#ifndef LOOPGP_APPS_LSP_WORK_H
#define LOOPGP_APPS_LSP_WORK_H

#include "apps/lsp/document.h"
#include "apps/lsp/place.h"

/* What the client can do. */
typedef struct {
  bool takes_literals; /* as code actions; else only commands */
  bool applies_edits;  /* that the server sends unasked */
  bool shows_diagnostics;
  bool refreshes_lenses,
      refreshes_hints; /* it asks again when told to; else its requests wait for the survey */
  bool hover_waits;    /* for the survey too */
  bool resolves_edits, takes_versions, shows_progress, shows_disabled_actions, reads_markdown;
} Client;

typedef struct {
  Arena *arena;
  const Options *options;
  const Client *client;
  const Document *document;
  const json_t *id, *params;
  int channel; /* to the server, for notifications and then the reply */
} Work;

/* Each returns the reply. The first two need the document parsed. */
json_t *answer_hover(const Work *work);
json_t *answer_code_action(const Work *work);
json_t *answer_resolve(const Work *work);
json_t *answer_command(const Work *work);

/* Its one argument is an action's data. */
#define COMMAND_TAKE "loopgp.take"

#define KIND_OPTIMIZE "refactor.rewrite.loopgp.optimize"
#define KIND_STEP "refactor.rewrite.loopgp.step"
#define KIND_UNDO "refactor.rewrite.loopgp.undo"
#define KIND_RESTORE "refactor.rewrite.loopgp.restore"
#define KIND_FIX "quickfix"

#endif
