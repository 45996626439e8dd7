/* Edits that put the text of headers with loops in place of their #include. */
#ifndef LOOPGP_EMIT_TEXT_PASTE_H
#define LOOPGP_EMIT_TEXT_PASTE_H

#include "emit/text/emit.h"

typedef struct {
  bool takes_all; /* whole functions too, and not only what a function of the file includes */
  bool line_directives;
  /* With `takes_all`, the only headers that may be pasted, under the names that the compiler gives them.
     Their bytes stand in for those of the files, at the same offsets. */
  const Source *const *headers;
  int header_count;
} PasteOptions;

/* Bytes of the edited file that come from one header, from `offset` on. */
typedef struct {
  Span span;
  const Source *header;
  uint32_t offset;
} PastedText;

typedef struct {
  Edits edits;
  LIST(PastedText) texts;
} Paste;

Paste paste_headers(Arena *arena, const Unit *unit, const PasteOptions *options);
/* NULL for a byte of the file's own. */
const PastedText *paste_text_at(const Paste *paste, uint32_t offset);

#endif
