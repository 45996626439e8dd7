/* The actions that suit a selection, and the edits that they stand for. */
#ifndef LOOPGP_APPS_LSP_OFFERS_H
#define LOOPGP_APPS_LSP_OFFERS_H

#include "apps/lsp/work.h"

typedef struct {
  const char *kind, *title;
  Lines lines;
  const char *function, *program; /* of a step */
  bool uses_threads;              /* a step has no OpenMP otherwise, so that the next can follow */
  const char *obstacle;           /* why it cannot be taken, or NULL */
} Offer;

typedef LIST(Offer) Offers;

/* apps/lsp/steps.c. Adds each step that is legal on the place's loop. `searched` is its preview, or NULL. */
void offer_steps(const Work *work, const Place *place, const Outcome *searched, Offers *offers);

typedef struct {
  json_t *edit;     /* a WorkspaceEdit, or NULL */
  const char *note; /* what was done, or why nothing was; may be NULL with an edit */
} Taken;

/* apps/lsp/take.c. Only restoring needs no `parsed`. */
Taken offer_take(const Work *work, const Offer *offer, const Parsed *parsed);

#endif
