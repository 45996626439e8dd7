/* Whether a function's body can be copied into a region and mean the same there. */
#ifndef LOOPGP_LOOPIR_REWRITE_CALLEE_H
#define LOOPGP_LOOPIR_REWRITE_CALLEE_H

#include "loopir/region.h"

/* What stands in the way, to follow the function's name in a message; or NULL. */
const char *callee_obstacle(Arena *arena, const Region *region, const Function *callee);

#endif
