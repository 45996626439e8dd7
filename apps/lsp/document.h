/* The editor's open buffers. */
#ifndef LOOPGP_APPS_LSP_DOCUMENT_H
#define LOOPGP_APPS_LSP_DOCUMENT_H

#include "apps/lsp/findings.h"
#include "apps/lsp/message.h"
#include "apps/lsp/project.h"

typedef struct Document {
  struct Document *next;
  Arena *arena, *text_arena, *parse_arena;
  const char *uri;  /* as the client spelled it */
  const char *path; /* NULL for a buffer that is no local file */
  json_int_t version;
  const Source *source;
  Parsed parsed;          /* zero until it is needed */
  Findings blocks, nests; /* the two stages of its last survey */
  bool is_surveyed;       /* one has ended since the last change, if only in a failure */
  double changed_at;
} Document;

/* These take the parameters of the notification of that name. A change that cannot be followed closes the
   document, since edits for another text would damage the buffer. */
void documents_open(Document **list, const json_t *params);
void documents_change(Document **list, const json_t *params);
void documents_close(Document **list, const json_t *params);
void documents_free(Document **list);
/* Returns NULL if `uri` is NULL or not open. */
Document *documents_find(Document *list, const char *uri);

void document_parse(Document *document, const Options *options);
/* After a change to it or to a header. */
void document_outdate(Document *document);

#endif
