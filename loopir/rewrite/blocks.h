/* Building and taking apart lists of statements. */
#ifndef LOOPGP_LOOPIR_REWRITE_BLOCKS_H
#define LOOPGP_LOOPIR_REWRITE_BLOCKS_H

#include "loopir/ast/ast.h"

typedef LIST(const Node *) Nodes;

/* In C89, a declaration that follows a statement opens an inner block. */
const Node *block_of(Arena *arena, const Unit *unit, Nodes statements);
/* A block's statements, or the statement itself if it is no block or is a macro; none for NULL. */
Nodes block_statements(Arena *arena, const Node *statement);
/* `node` with other kids, as a copy that reuses its text; or itself if they are the same. */
const Node *node_with_kids(Arena *arena, const Node *node, const Node *const *kids);
const Node *node_with_kid(Arena *arena, const Node *node, int index, const Node *kid);
bool node_contains(const Node *node, NodeKind kind);
/* The width of a bit-field decides its arithmetic, so it does not act as a variable of its type would. */
bool node_reads_bit_field(const Node *node);
int node_size(const Node *node);

#endif
