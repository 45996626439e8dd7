/* The facts of C's grammar that printing needs. */
#ifndef LOOPGP_AST_SYNTAX_H
#define LOOPGP_AST_SYNTAX_H

#include "ast/ast.h"

/* From loosest to tightest. */
typedef enum {
  PRECEDENCE_COMMA,
  PRECEDENCE_ASSIGN,
  PRECEDENCE_CONDITIONAL,
  PRECEDENCE_LOGICAL_OR,
  PRECEDENCE_LOGICAL_AND,
  PRECEDENCE_OR,
  PRECEDENCE_XOR,
  PRECEDENCE_AND,
  PRECEDENCE_EQUALITY,
  PRECEDENCE_RELATION,
  PRECEDENCE_SHIFT,
  PRECEDENCE_SUM,
  PRECEDENCE_PRODUCT,
  PRECEDENCE_UNARY,
  PRECEDENCE_POSTFIX
} Precedence;

/* Empty for OP_NONE. */
const char *op_spelling(Op op);
bool op_is_postfix(Op op);
/* A comparison, && or ||. */
static inline bool op_gives_truth(Op op) { return op >= OP_LT && op <= OP_LOGICAL_OR; }

/* The node whose text an implicit cast has. */
const Node *syntax_visible(const Node *node);
/* How tightly the node's text binds under any -D. */
Precedence syntax_precedence(const Node *node);
/* Whether a kid must be put in parentheses, or in braces if it is a statement. */
bool syntax_must_enclose(const Node *parent, int kid);
/* Whether the two characters side by side could be read as one token. */
bool syntax_would_join(char left, char right);

#endif
