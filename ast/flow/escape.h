/* Escape analysis: where the address of one object goes, by the names that hold it. */
#ifndef LOOPGP_AST_FLOW_ESCAPE_H
#define LOOPGP_AST_FLOW_ESCAPE_H

#include "ast/ast.h"

enum { MAX_ALIASES = 64, MAX_ESCAPE_CALLEES = 64 };

typedef struct {
  const Var *variable; /* the object, or else: */
  const Node *pointer; /* the expression that points into it */
  bool may_test;       /* comparing or freeing the address is harmless, since the object stays the same */
  const Var *aliases[MAX_ALIASES]; /* the locals and parameters that come to point into it */
  int alias_count;
  const Function *callees[MAX_ESCAPE_CALLEES]; /* that are handed its address */
  int callee_count;
} Escape;

/* Whether `code`, or a function that it calls, may do more with the address than reach the object through it
   and hand it to private variables. Those are added to `escape`. */
bool flow_escapes(Escape *escape, const Node *code);
/* The same for `alias = value`. */
bool flow_escapes_by_binding(Escape *escape, const Var *alias, const Node *value);

/* The call of malloc or calloc from which a local pointer has its value at `place`, if the function gives it
   no other value but null; else NULL. */
const Node *flow_sole_allocation(const Function *function, const Var *pointer, Span place);
/* Whether code outside `place` may read what that leaves in a local, or in the block that a local pointer
   owns, or may have another name for it. With `reads_again`, so may `place` itself when it runs once more. */
bool flow_object_is_shared(const Unit *unit, const Function *function, Span place, Escape object,
                           bool reads_again);

#endif
