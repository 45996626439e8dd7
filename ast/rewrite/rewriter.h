/* What a rewrite of C to C may ask of whoever runs it. */
#ifndef LOOPGP_AST_REWRITE_REWRITER_H
#define LOOPGP_AST_REWRITE_REWRITER_H

#include "ast/ast.h"
#include "ast/refusal.h"

typedef struct {
  const Unit *unit;
  const Function *function;
  Span span; /* the statements that the result replaces */
} RewriteSite;

typedef struct {
  Arena *arena;
  RewriteSite site;
  void *owner; /* the first argument of each function below */
  const Var *(*new_variable)(void *owner, const char *wish, const Type *type);
  /* A local of the same type under a fresh name. */
  const Var *(*copy_variable)(void *owner, const Var *variable);
} Rewriter;

static inline const Var *rewriter_new_variable(Rewriter *rewriter, const char *wish, const Type *type) {
  return rewriter->new_variable(rewriter->owner, wish, type);
}
static inline const Var *rewriter_copy_variable(Rewriter *rewriter, const Var *variable) {
  return rewriter->copy_variable(rewriter->owner, variable);
}

#endif
