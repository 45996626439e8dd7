/* Constant propagation for one scalar, to find the accumulators that a loop clears after using them. */
#ifndef LOOPGP_AST_FLOW_RESETS_H
#define LOOPGP_AST_FLOW_RESETS_H

#include "ast/ast.h"

/* A constant that `loop` assigns to the variable, and that this holds whenever an iteration starts; or NULL.
 */
const Node *flow_value_at_each_start(const Unit *unit, const Function *function, const Node *loop,
                                     const Var *variable);

#endif
