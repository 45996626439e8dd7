/* A function's body without its `return` statements. */
#ifndef LOOPGP_AST_REWRITE_RETURNS_H
#define LOOPGP_AST_REWRITE_RETURNS_H

#include "ast/rewrite/blocks.h"
#include "ast/rewrite/rewriter.h"

/* Statements with the effect of `body`, which leave the returned value in `result` unless that is NULL.
   No two variables of the body may have the same name. */
Nodes without_returns(Rewriter *rewriter, Nodes body, const Var *result);

#endif
