/* A fast path that takes the place of its region for good. */
#ifndef LOOPGP_EMIT_TEXT_PLAIN_H
#define LOOPGP_EMIT_TEXT_PLAIN_H

#include "emit/runtime/code.h"
#include "loopir/region.h"

/* Adds `fast_path`, after the region's comments that it lacks and a use of each variable that it may leave
   unused. All that is one statement unless the region stands `in_block`. With `shadows`, the fast path
   declares counters and temporaries of its own. */
void plain_add(Code *code, const Region *region, const char *fast_path, bool in_block, bool shadows);

#endif
