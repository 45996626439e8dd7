/* Building and taking apart lists of statements. */
#ifndef LOOPGP_AST_REWRITE_BLOCKS_H
#define LOOPGP_AST_REWRITE_BLOCKS_H

#include "ast/node.h"

/* In C89, a declaration that follows a statement opens an inner block. */
const Node *block_of(Arena *arena, const Unit *unit, Nodes statements);
/* A block's statements, or the statement itself if it is no block or is a macro; none for NULL. */
Nodes block_statements(Arena *arena, const Node *statement);

#endif
