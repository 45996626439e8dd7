/* Small constants that have a name count as their values, which the guard confirms. */
#ifndef LOOPGP_LOOPIR_LIFT_NAMED_CONSTANTS_H
#define LOOPGP_LOOPIR_LIFT_NAMED_CONSTANTS_H

#include "loopir/lift/state.h"

/* `value`, which `node` gave; as a number if that is a macro, an enum constant or a variable that keeps the
   constant that it starts with. */
Value with_named_constant(Lifter *l, const Node *node, Value value);

#endif
