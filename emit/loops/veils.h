/* Hides a value from the compiler's warnings, but not from its optimizer. A copy of a statement with its
   counters put in may look absurd, though it does what the original did, or stands in a branch not taken. */
#ifndef LOOPGP_EMIT_LOOPS_VEILS_H
#define LOOPGP_EMIT_LOOPS_VEILS_H

#include "emit/loops/emitter.h"

const Node *veiled(Arena *arena, const Node *value);
/* Veils what rewriting has made into `x = x`, a constant that overflows, or a subscript outside its row. */
const Node *veil_absurdities(Emitter *e, const Node *node);

#endif
