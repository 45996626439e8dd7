/* Finds the loops that refill an array before they read it. */
#ifndef LOOPGP_LOOPIR_LIFT_REFILLS_H
#define LOOPGP_LOOPIR_LIFT_REFILLS_H

#include "loopir/lift/state.h"
#include "loopir/scratch.h"

/* NULL if there are none, or if the array's accesses tell as much. */
const Scratch *find_refills(Lifter *l, const Base *base);
/* Notes where `node` gives a base by another spelling than the base's own, which a copy could not replace. */
void note_base_name(Lifter *l, const Node *node, const Value *value);

#endif
