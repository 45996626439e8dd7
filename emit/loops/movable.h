/* Whether code would mean the same in a function of its own, before the user's. */
#ifndef LOOPGP_EMIT_LOOPS_MOVABLE_H
#define LOOPGP_EMIT_LOOPS_MOVABLE_H

#include "emit/loops/uses.h"
#include "loopir/region.h"

typedef LIST(const Var *) Variables;

/* The parameters of the region's function, and the variables that it declares before the region. */
Variables locals_before(Arena *arena, const Region *region);
/* Whether the region uses nothing that only its function knows, but for variables that its tree shows. */
bool region_may_move(const Region *region);
/* Whether text that `code` keeps whole, such as `sizeof a`, names a local that is not among `uses` as a plain
 * value. */
bool code_hides_local(Arena *arena, const Region *region, const Node *code, VariableUses uses);

#endif
