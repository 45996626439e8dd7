/* Lists that a loop appends to, as in `if (...) list[count++] = x`. No single store there is certain, but all
   elements from the count's first value to its present one have been written. */
#ifndef LOOPGP_LOOPIR_LIFT_APPENDS_H
#define LOOPGP_LOOPIR_LIFT_APPENDS_H

#include "loopir/lift/state.h"

/* Logs a store to memory; `store` may be NULL. */
void note_store(Lifter *l, Reference *store);
/* Logs an assignment to a followed variable; `old` is NULL unless it is an update. */
void note_step(Lifter *l, const Variable *variable, const Value *old, const Value *value);
/* Call these with the state at the start of the loop's body, and after the loop. */
void appends_open(Lifter *l, Loop *loop);
void appends_close(Lifter *l, const Loop *loop);

#endif
