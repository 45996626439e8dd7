/* Building and taking apart lists of statements. */
#ifndef LOOPGP_AST_REWRITE_BLOCKS_H
#define LOOPGP_AST_REWRITE_BLOCKS_H

#include "ast/node.h"

/* In C89, a declaration that follows a statement opens an inner block. */
const Node *block_of(Arena *arena, const Unit *unit, Nodes statements);
/* A block's statements, or the statement itself if it is no block or is a macro; none for NULL. */
Nodes block_statements(Arena *arena, const Node *statement);
/* The statement inside any braces that hold it alone; NULL for NULL. */
const Node *block_unbraced(const Node *statement);
/* Whether it is `if (test) continue;`. */
bool statement_is_skip(const Node *statement);
/* Whether a `for` loop is in one of the statements, from the `first` on. */
bool statements_hold_for(Nodes statements, int first);

#endif
