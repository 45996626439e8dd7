/* A function's body without its `return` statements. */
#ifndef LOOPGP_LOOPIR_REWRITE_RETURNS_H
#define LOOPGP_LOOPIR_REWRITE_RETURNS_H

#include "loopir/refine/draft.h"
#include "loopir/rewrite/blocks.h"

/* Statements with the effect of `body`, which leave the returned value in `result` unless that is NULL.
   No two variables of the body may have the same name. */
Nodes without_returns(Draft *draft, Nodes body, const Var *result);

#endif
