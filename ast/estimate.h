/* The value of an expression at guessed sizes, in doubles so that it cannot overflow. Never a proof. */
#ifndef LOOPGP_AST_ESTIMATE_H
#define LOOPGP_AST_ESTIMATE_H

#include "ast/ast.h"

/* Asked first about every node. It returns true after setting `value`, which may be NAN, or leaves the node
   to the rules for literals and operators. */
typedef bool KnownValue(const void *context, const Node *node, double *value);

/* Returns NAN if nothing tells. Pointers count in bytes, and conversions keep the value. */
double estimate_value(const Node *node, KnownValue *known, const void *context);
/* The bytes that adding one to a value of this type adds. */
double estimate_unit(const Type *type);

#endif
