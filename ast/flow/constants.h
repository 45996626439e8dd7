/* Values that follow from literals alone, exactly as C computes them. Nothing that -D can change is one. */
#ifndef LOOPGP_AST_FLOW_CONSTANTS_H
#define LOOPGP_AST_FLOW_CONSTANTS_H

#include "ast/ast.h"

typedef struct {
  const Type *type;
  int64_t integer;
  double real;
} Constant;

typedef struct {
  const Var *variable;
  Constant value;
} KnownVariable;

/* What is known at one point of a program. Its items never change, so a copy stays as it was. */
typedef struct {
  const KnownVariable *items;
  int count;
  bool folds_floats; /* the program rounds as this machine does */
} Constants;

/* False also where the value is undefined, not finite, rounded, or beyond int64_t. */
bool constant_of(const Constants *known, const Node *expression, Constant *value);
bool constant_is_true(Constant value);
/* NULL if no literal has its type. */
const Node *constant_literal(Arena *arena, Constant value);

/* Records `variable = value`, if it is a constant and no pointer can change the variable. */
void constants_learn(Arena *arena, Constants *known, const Var *variable, const Node *value);
/* Drops the variables that `code` may assign. */
void constants_forget(Arena *arena, Constants *known, const Node *code);
/* Keeps what `other` knows too. */
void constants_meet(Arena *arena, Constants *known, const Constants *other);

#endif
