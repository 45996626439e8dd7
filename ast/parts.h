/* What stands inside a piece of code. */
#ifndef LOOPGP_AST_PARTS_H
#define LOOPGP_AST_PARTS_H

#include "ast/ast.h"

/* Whether `part` is that very node, or one below it. */
bool node_has_part(const Node *whole, const Node *part);
bool node_has_equal_part(const Node *whole, const Node *part);
bool node_declares(const Node *code, const Var *variable);

#endif
