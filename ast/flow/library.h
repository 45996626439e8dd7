/* What the functions of the standard library, and the compilers' builtins, do. */
#ifndef LOOPGP_AST_FLOW_LIBRARY_H
#define LOOPGP_AST_FLOW_LIBRARY_H

#include "ast/ast.h"

typedef enum {
  LIBRARY_UNKNOWN,   /* it may do anything */
  LIBRARY_PURE,      /* its result follows from the values of its arguments */
  LIBRARY_STORES,    /* likewise, and it stores one more through each pointer, as frexp does */
  LIBRARY_READS,     /* its result follows from a string */
  LIBRARY_COPIES,    /* (to, from, bytes) */
  LIBRARY_FILLS,     /* (to, value, bytes) */
  LIBRARY_ALLOCATES, /* the product of its arguments, in bytes */
  LIBRARY_FREES,
  LIBRARY_EXPECT, /* it returns its first argument */
  LIBRARY_HINT    /* it does nothing that a program can see */
} LibraryEffect;

/* What compilers make of a call. */
typedef enum { LOWERED_CALL, LOWERED_SHORT, LOWERED_BITWISE, LOWERED_SQUARE_ROOT } Lowering;

typedef enum {
  RESULT_ANY,
  RESULT_NOT_NEGATIVE, /* +0 or more, or a NaN */
  RESULT_LESSER,       /* of its two arguments */
  RESULT_GREATER
} LibraryResult;

typedef struct {
  LibraryEffect effect;
  Lowering lowering;
  LibraryResult result;
  bool sets_errno;
} LibraryFunction;

/* All zero for a function of the user's, or one that is not in the table. */
LibraryFunction library_function(const Function *function);
/* Whether the compiler knows it even where there is no library. */
bool library_is_builtin(const Function *function);
/* Whether `node` is a call that touches no memory but errno. */
bool library_call_is_pure(const Node *node);

#endif
