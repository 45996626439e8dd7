/* The ranges of an axis that each get a loop of their own. */
#ifndef LOOPGP_EMIT_LOOPS_CELLS_H
#define LOOPGP_EMIT_LOOPS_CELLS_H

#include "emit/loops/emitter.h"

enum { MAX_CELLS = 8 };

typedef struct {
  isl_set *values[MAX_CELLS]; /* disjoint */
  Bits statements[MAX_CELLS]; /* that may run there */
  int count;
} Cells;

/* Only an innermost axis that threads do not share out gets several. */
Cells cells_of_axis(Emitter *e, Bits statements, int position, bool is_innermost, bool is_shared_out,
                    isl_set *context);

#endif
