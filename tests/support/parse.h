/* Trees from C text, for unit tests. Each function fails the test if it cannot give its result. */
#ifndef LOOPGP_TESTS_SUPPORT_PARSE_H
#define LOOPGP_TESTS_SUPPORT_PARSE_H

#include "ast/ast.h"

const Unit *parse_text(Arena *arena, const char *c_source);
/* `flags` are a compiler's, separated by blanks. */
const Unit *parse_text_with_flags(Arena *arena, const char *c_source, const char *flags);
const Function *function_named(const Unit *unit, const char *name);
/* The first node of this kind, after `skipped` others in preorder. */
const Node *node_of_kind(const Node *root, NodeKind kind, int skipped);

#endif
