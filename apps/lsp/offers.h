/* The actions that suit a selection, and the edits that they stand for. */
#ifndef LOOPGP_APPS_LSP_OFFERS_H
#define LOOPGP_APPS_LSP_OFFERS_H

#include "apps/lsp/chain.h"
#include "apps/lsp/work.h"

typedef struct {
  const char *kind, *title;
  Lines lines;
  const char *function, *program; /* of a step */
  bool uses_threads;              /* a step has no OpenMP otherwise */
  bool replaces_block;            /* it starts from the original of the block on these lines */
  const char *obstacle;           /* why it cannot be taken, or NULL */
  const MarkedBlock *mends;       /* the stale block that it is a fix for, or NULL */
  bool is_preferred;              /* an editor may take it without asking */
} Offer;

typedef LIST(Offer) Offers;

/* apps/lsp/offers.c. Those of the kinds that the request asks for. */
Offers offers_at(const Work *work, Span selection);

/* apps/lsp/steps.c. Adds each step that is legal on the place's loop. `as_written` is its preview. */
void offer_steps(const Work *work, const Place *place, const Outcome *as_written, Offers *offers);

/* Which loops of a rewritten nest the user points at: those that come from L`number`, those with that
   `counter` in the generated code, or with neither, the outermost. */
typedef struct {
  int number;
  const char *counter;
} ChainCursor;

/* `place` has the chain's lines, and a loop of its original. */
void offer_further_steps(const Work *work, const Place *place, const Chain *chain, ChainCursor cursor,
                         Offers *offers);

/* apps/lsp/actions.c. The offer as a Command, or NULL if the client could not take it so. */
json_t *offer_command(const Work *work, const Offer *offer);

typedef struct {
  json_t *edit;     /* a WorkspaceEdit, or NULL */
  const char *note; /* what was done, or why nothing was; may be NULL with an edit */
} Taken;

/* apps/lsp/take.c. Only restoring needs no `parsed`. */
Taken offer_take(const Work *work, const Offer *offer, const Parsed *parsed);

#endif
