/* Whether code is certain to evaluate an expression, so that evaluating it earlier adds no work and no trap.
 */
#ifndef LOOPGP_AST_FLOW_ANTICIPATION_H
#define LOOPGP_AST_FLOW_ANTICIPATION_H

#include "ast/ast.h"

/* The kids, from the first, that are evaluated whenever `expression` is, and after no sequence point in it.
 */
int flow_certain_operands(const Node *expression);
/* Whether rewrites leave all of it as it is: a macro, or a subscript, which lifting must read. */
bool flow_is_opaque(const Node *node);
/* Whether a full expression may change `value` before its outermost assignment, if it has one. */
bool flow_kills_midway(const Node *full, const Node *value);
/* Whether every path through the statements computes `value` before anything can change it, leave or stall.
   What is opaque does not count. */
bool flow_anticipates(const Node *const *statements, int count, const Node *value);

#endif
