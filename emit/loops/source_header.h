/* The parts of a source loop's header, where it is `for (i = first; i < bound; i++)` or the like. */
#ifndef LOOPGP_EMIT_LOOPS_SOURCE_HEADER_H
#define LOOPGP_EMIT_LOOPS_SOURCE_HEADER_H

#include "loopir/region.h"

typedef struct {
  const Node *first, *test, *bound, *step;
  Op comparison;
  bool declares; /* the counter */
} LoopHeader;

/* False unless the header is plain arithmetic on outer counters and on what the region leaves alone, and the
   loop's domain has one constraint for each of its ends. */
bool header_read(const Region *region, const SourceLoop *loop, LoopHeader *header);
bool headers_match(const LoopHeader *a, const LoopHeader *b);
/* Whether the loop can neither overflow nor run wild, for any values of its operands. */
bool header_is_harmless(const LoopHeader *header, const Var *counter);
/* The counter's greatest value if `sign` is positive, else its least. The header must have been read. */
Affine header_end(const SourceLoop *loop, int sign);

#endif
