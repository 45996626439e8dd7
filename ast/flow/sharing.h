/* Which variables the threads of the user's own OpenMP constructs have in common. */
#ifndef LOOPGP_AST_FLOW_SHARING_H
#define LOOPGP_AST_FLOW_SHARING_H

#include "ast/ast.h"

/* Whether other threads of a construct around `place` see the same variable, or for a pointer the same
   memory. They may then read it afterwards, wherever their code stands. */
bool flow_is_shared_by_threads(const Function *function, Span place, const Var *variable);

#endif
