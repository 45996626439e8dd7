/* What a function is certain to have done by the time that it reaches a statement. */
#ifndef LOOPGP_AST_FLOW_AVAILABILITY_H
#define LOOPGP_AST_FLOW_AVAILABILITY_H

#include "ast/ast.h"

/* Whether every path from the start of `body` to `statement` uses `*pointer` or a member of it, and then
   does nothing that could free it. The function must never assign `pointer`. */
bool flow_has_dereferenced(const Node *body, const Node *statement, const Var *pointer);
/* What the last plain assignment or initializer on the way to `statement` gave `variable`, or NULL. Only a
   hint: a branch or a loop may have changed the variable since, or the operands of the value. */
const Node *flow_likely_value(const Node *body, const Node *statement, const Var *variable);

#endif
