/* What an editor shows in the text. The server answers these itself, from what it has at hand. */
#ifndef LOOPGP_APPS_LSP_DECORATIONS_H
#define LOOPGP_APPS_LSP_DECORATIONS_H

#include "apps/lsp/work.h"

/* Each returns the reply. */
json_t *answer_code_lens(const Work *work);
json_t *answer_inlay_hint(const Work *work);
/* apps/lsp/folding.c */
json_t *answer_folding_range(const Work *work);

/* The notification with all of the document's diagnostics; or with none, for one that closes. */
json_t *diagnostics_notification(const Document *document, bool closes);
/* The diagnostics of the block that starts at `offset`, as a list. */
json_t *diagnostics_of_block(const Work *work, uint32_t offset);

#endif
