/* Arithmetic on guessed sizes, which are doubles so that they cannot overflow. */
#ifndef LOOPGP_AST_ESTIMATE_H
#define LOOPGP_AST_ESTIMATE_H

#include "ast/ast.h"

/* An arithmetic operator, a shift or a comparison, as on integers; NAN for any other operator. */
double estimate_binary(Op op, double a, double b);

#endif
