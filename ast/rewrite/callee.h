/* Whether a function's body can be copied into a region and mean the same there. */
#ifndef LOOPGP_AST_REWRITE_CALLEE_H
#define LOOPGP_AST_REWRITE_CALLEE_H

#include "ast/rewrite/rewriter.h"

/* What stands in the way, to follow the function's name in a message; or NULL. */
const char *callee_obstacle(Arena *arena, const RewriteSite *site, const Function *callee);

#endif
