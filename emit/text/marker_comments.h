/* Reading markers out of comments, which a formatter may have broken over lines or run into their neighbours.
 */
#ifndef LOOPGP_EMIT_TEXT_MARKER_COMMENTS_H
#define LOOPGP_EMIT_TEXT_MARKER_COMMENTS_H

#include "emit/text/blocks.h"

typedef enum { MARKS_BEGIN, MARKS_ORIGINAL, MARKS_END } MarkerKind;

typedef struct {
  MarkerKind kind;
  uint32_t comment; /* where the comment of its first word starts */
  /* Its comments, less an opening marker's first or an end marker's last if that has other text too. */
  Span span;
  Span shared_words;  /* its part of such a comment */
  bool starts_branch; /* the code before it ends in `)`, `else` or `do` */
  /* As in MarkedBlock. */
  BlockKind opens;
  const char *name;
  Stamp stamp;
  Span stamp_place;
} Marker;

typedef LIST(Marker) Markers;

Markers markers_find(Arena *arena, const Source *source);

#endif
