/* Vector loops whose stores are aligned with cache lines. */
#ifndef LOOPGP_EMIT_LOOPS_ALIGNMENT_H
#define LOOPGP_EMIT_LOOPS_ALIGNMENT_H

#include "emit/loops/emitter.h"

typedef struct {
  int statement;
  const Access *access; /* NULL for none */
  Bits statements;      /* of the loop */
  bool overlaps;        /* the first and the last vector repeat some iterations, in place of scalar code */
} AlignedStore;

/* For the innermost loop, at `depth`, where it runs these statements as vectors. */
AlignedStore store_to_align(const Emitter *e, Bits statements, int depth);
/* Returns false, with nothing put, if a macro hides the store's subscripts. */
bool put_aligned_loop(Emitter *e, const AlignedStore *store, const VectorLoop *loop);

#endif
