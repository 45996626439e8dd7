/* What a survey found in one text of a document: lists of JSON objects, each with the offsets `begin` and
   `end`. They outlast changes to the document, so that lenses and hints do not vanish while the user types.
 */
#ifndef LOOPGP_APPS_LSP_FINDINGS_H
#define LOOPGP_APPS_LSP_FINDINGS_H

#include "base/source.h"

#include <jansson.h>

/* Zero has none. */
typedef struct {
  json_t *lists;
  Arena *arena;
  const Source *source; /* a copy of the text that they are of */
  bool is_current;      /* neither that text nor a header has changed since */
} Findings;

/* Takes over `lists`. */
void findings_set(Findings *findings, json_t *lists, const Source *source);
void findings_free(Findings *findings);

typedef struct {
  const json_t *item;
  Span span;
} Finding;

typedef LIST(Finding) FindingList;

/* Adds the items of one list at their places in `now`, less those that start or end in text that differs. */
void findings_get(Arena *arena, const Findings *findings, const char *name, const Source *now,
                  FindingList *list);
/* Returns `item`, with that place. */
json_t *finding_at(Span span, json_t *item);
const char *finding_text(const Finding *finding, const char *key);

#endif
