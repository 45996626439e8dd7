/* Rewrites of one source loop's body that keep its effect. Each takes fresh names and pins from
   `rewriter`, and returns the new loop, or NULL after filling `why`. */
#ifndef LOOPGP_AST_REWRITE_REWRITE_H
#define LOOPGP_AST_REWRITE_REWRITE_H

#include "ast/rewrite/rewriter.h"

typedef const Node *LoopRewrite(Rewriter *rewriter, const Node *loop, Refusal *why);

/* Replaces calls by their callees' bodies: all that it can, or only those that lead to a loop. */
LoopRewrite inline_calls, inline_calls_with_loops;
/* Folds and propagates literal constants, and drops the branches and variables that this leaves dead. */
LoopRewrite fold_constants;
/* Keeps a value in a variable where some path would compute it twice, and no path would not compute it. */
LoopRewrite reuse_values;

#endif
