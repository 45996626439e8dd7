/* The marked blocks that earlier runs left in a file. Finding them takes only the text, so the file need not
   compile, and a formatter may have been over it. */
#ifndef LOOPGP_EMIT_TEXT_BLOCKS_H
#define LOOPGP_EMIT_TEXT_BLOCKS_H

#include "base/source.h"

typedef enum { BLOCK_NEST, BLOCK_FUNCTION, BLOCK_HELPERS } BlockKind;

/* The word after an end marker: `v2:CODE`, and for a nest `v2:CODE:ORIGINAL:CONTEXT`, in hexadecimal. */
typedef struct {
  int version; /* 0 if there is no such word */
  uint32_t code, original, context;
} Stamp;

typedef struct MarkedBlock {
  BlockKind kind;
  Span span;       /* from the opening marker through the end marker */
  bool is_damaged; /* a marker or a brace is missing, and only `span` is known */
  /* What loopgp wrote, and for a nest the user's text after that and the braces that follow it. */
  Span code, original, closers;
  bool needs_braces; /* it is the branch of an `if`, say, and an edit has made several statements of its
                        original */
  uint32_t begin_marker, original_marker, end_marker; /* where their comments start */
  Stamp stamp;
  Span stamp_place; /* with the space before it; empty if there is none */
  /* Words of the two outer markers that share a comment with other text, and so lie outside `span`. */
  Span words_before, words_after;
  const char *name;                   /* of a BLOCK_FUNCTION */
  const struct MarkedBlock *function; /* that a nest's fast path calls, or NULL */
} MarkedBlock;

typedef LIST(MarkedBlock) MarkedBlocks;

/* By position. */
MarkedBlocks blocks_find(Arena *arena, const Source *source);

/* Whether it has an original to go back to. */
static inline bool block_is_nest(const MarkedBlock *block) {
  return block->kind == BLOCK_NEST && !block->is_damaged;
}
/* Every block touches the lines 0 to 0. */
bool block_touches(const Source *source, const MarkedBlock *block, int first_line, int last_line);

#endif
