/* Code that ends the program, as after a failed check. */
#ifndef LOOPGP_AST_FLOW_FATAL_H
#define LOOPGP_AST_FLOW_FATAL_H

#include "ast/ast.h"

/* A statement is fatal if it ends in `exit`, `abort` or their kin, and no jump leads into it. That only tells
   that it is not meant to run: no proof may rest on it. */

/* The index among an `if`'s kids of its one fatal branch, or 0. */
int flow_fatal_branch(const Node *node);
/* Whether it is fatal, and cannot instead jump to a caller or end its thread, which no worker may do. */
bool flow_ends_process(const Node *statement);

#endif
