/* The locals of a function that could be the fields of one struct, whose order a compiler must keep. */
#ifndef LOOPGP_AST_FLOW_LOCALS_H
#define LOOPGP_AST_FLOW_LOCALS_H

#include "ast/ast.h"

enum { MAX_FRAME_LOCALS = 256 };

typedef struct {
  const Node *declaration; /* a NODE_DECLARE */
  const Node *statement;   /* the NODE_DECLARATIONS around it, in the function's outermost block */
  LIST(uint32_t) uses;     /* every other place where its name means it */
} Local;

/* In the order of their declarations. */
typedef LIST(Local) Locals;

/* Unless `with_scalars`, only those that cannot live in registers. */
Locals locals_for_frame(Arena *arena, const Unit *unit, const Function *function, bool with_scalars);

#endif
