/* A fast path that takes the place of its region for good. */
#ifndef LOOPGP_EMIT_TEXT_PLAIN_H
#define LOOPGP_EMIT_TEXT_PLAIN_H

#include "loopir/region.h"

/* A block whose statements replace the region: a use of each variable and callee that `loops` leaves unused,
   and then `loops`. They declare nothing for what follows, and are one statement unless the region stands
   `in_block`. */
const Node *plain_statements(Arena *arena, const Region *region, const Node *loops, bool in_block);

#endif
