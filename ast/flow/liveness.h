/* How far the value of one variable reaches through structured code. */
#ifndef LOOPGP_AST_FLOW_LIVENESS_H
#define LOOPGP_AST_FLOW_LIVENESS_H

#include "ast/ast.h"

/* What a statement that no jump leaves does to the value that a variable has before it. Only uses of the
   variable's name count, not accesses through pointers or in callees. */
typedef struct {
  bool is_read;  /* on some path */
  bool survives; /* on some path, at least in part */
} Passage;

Passage flow_passage(const Node *statement, const Var *variable);

/* False only if nothing can read the value that `variable` has once `statement` of `function`, or a rewritten
   copy of it, has run. That holds under other -D values too. */
bool flow_is_live_after(const Unit *unit, const Function *function, const Node *statement,
                        const Var *variable);
/* Whether a directive in the function has the name, or text that another -D could switch on or off. */
bool flow_is_named_in_hidden_code(const Unit *unit, const Function *function, const char *name);
/* Whether `code` passes the name to a macro that ignores it today, as `assert` does under NDEBUG. */
bool flow_is_named_unseen(const Unit *unit, const Node *code, const char *name);

#endif
