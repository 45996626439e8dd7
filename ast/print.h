/* Trees back to C, with as much of the user's spelling as is safe. */
#ifndef LOOPGP_AST_PRINT_H
#define LOOPGP_AST_PRINT_H

#include "ast/ast.h"

/* An unchanged node with a span is copied, macros and comments included. A rewritten one reuses its
   original's text with the changes spliced in, where each change has a span and all uses of a macro's
   argument changed alike. Otherwise the node is printed from its kids, with function-like macros expanded and
   object-like ones by name. Lines are joined by "\n", and those after the first are indented relative to it.
   Returns NULL if the node cannot be printed faithfully. */
const char *node_print(Arena *arena, const Unit *unit, const Node *node);
/* The same, in parentheses unless the text is sure to be a primary or postfix expression under any -D. */
const char *node_print_operand(Arena *arena, const Unit *unit, const Node *node);
/* The statements of a block, without its braces. Each line ends in "\n". */
const char *node_print_contents(Arena *arena, const Unit *unit, const Node *block);
/* Whether the node is printed with that stretch of the source, such as a comment, in it. */
bool node_print_copies(const Unit *unit, const Node *node, Span span);
/* One short line for a message. Never NULL. */
const char *node_describe(Arena *arena, const Unit *unit, const Node *node);

/* `type` without its top-level const around `name`, such as `double (*name)[4]`; `name` may be empty.
   Returns NULL for a type that has no name, or whose variable length would be evaluated again. */
const char *type_declare(Arena *arena, const Type *type, const char *name);
/* The same for the type of `var`, with the macros that it was declared with. */
const char *var_declare(Arena *arena, const Var *var, const char *name);
/* The same for a type as clang spells it. */
const char *type_spelling_around(Arena *arena, const char *spelling, const char *declarator);

#endif
