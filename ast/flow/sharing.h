/* Which variables the threads of the user's own OpenMP constructs have in common. */
#ifndef LOOPGP_AST_FLOW_SHARING_H
#define LOOPGP_AST_FLOW_SHARING_H

#include "ast/ast.h"

/* Whether other threads of a construct around `place` see the same variable, or for a pointer the same
   memory. They may then read it afterwards, wherever their code stands. */
bool flow_is_shared_by_threads(const Function *function, Span place, const Var *variable);
/* Whether the node is a construct that may still run after the code that follows it, and names a variable
   from outside. */
bool flow_is_task_with(const Node *node, const Var *variable);
/* Whether `code` holds one. */
bool flow_has_task_with(const Node *code, const Var *variable);

#endif
