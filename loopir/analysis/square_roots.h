/* Square roots that cannot set errno, and so may be computed in vectors. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_SQUARE_ROOTS_H
#define LOOPGP_LOOPIR_ANALYSIS_SQUARE_ROOTS_H

#include "ast/node.h"
#include "loopir/region.h"

/* Whether `node`, in the body of `statement`, is a call of sqrt or sqrtf whose argument is never negative,
   and which stands outside any macro's body. That may rest on the signs of macros: unless `pins` is NULL, it
   gains the conditions that the guard must then test. */
bool square_root_is_safe(Arena *arena, const Region *region, const Statement *statement, const Node *node,
                         Nodes *pins);
/* Whether the expression is +0 or more, or a NaN, in every build. */
bool value_is_not_negative(Arena *arena, const Region *region, const Statement *statement, const Node *node);

#endif
