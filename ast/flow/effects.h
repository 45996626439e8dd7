/* What code may change, and what the value of an expression depends on. Cautious about memory: a store
   through a pointer may change anything but a variable whose address is never taken. */
#ifndef LOOPGP_AST_FLOW_EFFECTS_H
#define LOOPGP_AST_FLOW_EFFECTS_H

#include "ast/ast.h"

/* The lvalue that this very node assigns or increments, without parentheses; else NULL. */
const Node *flow_target(const Node *node);
/* The variable that an lvalue is, or is a field or an element of; NULL if it is reached through a pointer. */
const Var *flow_owner(const Node *lvalue);
/* A local variable or a parameter that only its name can reach. */
bool flow_is_private(const Var *variable);

/* Whether this very node is a statement or an effect that comes from a macro, or could, as a lone `;` can.
   Under another -D it may assign any variable. */
bool flow_is_macro_code(const Node *node);
bool flow_holds_macro_code(const Node *code);

/* Whether `code` declares the variable, or assigns any part of it by name. */
bool flow_assigns(const Node *code, const Var *variable);
/* Whether `code` declares or assigns a variable in `expression`, other than the one that owns it. */
bool flow_changes_operands(const Node *code, const Node *expression);
/* Whether `code` declares a name that `expression` uses, so that the expression cannot be put into it. */
bool flow_hides(const Node *code, const Node *expression);
/* Whether `code` may change anything but private variables. */
bool flow_writes_memory(const Node *code);
/* Whether anything in `code` may change the value of `expression`, which has no effects. */
bool flow_kills(const Node *code, const Node *expression);
/* Whether this very node loads, divides or calls, so that it could trap where the program does not reach it.
 */
bool flow_may_trap(const Node *node);
/* NAN unless it is a literal that no -D can change. */
double flow_literal_value(const Node *node);
/* Whether anything in `code` may raise a floating-point flag. */
bool flow_may_raise(const Node *code);
/* Whether `expression` has no effects and depends on private variables alone. */
bool flow_is_stable(const Node *expression);

#endif
