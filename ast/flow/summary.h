/* What running some code may do, with all that it calls. */
#ifndef LOOPGP_AST_FLOW_SUMMARY_H
#define LOOPGP_AST_FLOW_SUMMARY_H

#include "ast/ast.h"

/* How far any analysis follows a chain of calls. */
enum { MAX_CALL_DEPTH = 8 };
/* Stands for any need of stack that is greater, or that has no bound. */
enum { UNBOUNDED_STACK = 1 << 30 };

typedef enum {
  EFFECT_WRITES_MEMORY = 1 << 0, /* anything but private variables and errno */
  EFFECT_SETS_ERRNO = 1 << 1,
  EFFECT_CALLS_LIBRARY = 1 << 2,     /* by a name that means nothing under -ffreestanding */
  EFFECT_CALLS_INTERPOSABLE = 1 << 3 /* the rest holds only if no other library replaces that function */
} Effect;

/* It holds no pointer, and depends on no caller, so a function's can be stored and stand in for its body. */
typedef struct {
  unsigned effects;
  /* A bound for locals and frames, even if every call is inlined. It holds where no fatal branch is taken and
     pointers lead to their `targets`, as in any region. */
  int64_t stack_bytes;
} EffectSummary;

EffectSummary summary_of(const Node *code);
/* The same walk, which also shows `see` every node of `code` and, once each, of the functions that it
   reaches. */
EffectSummary summary_visit(const Node *code, void (*see)(const Node *node, void *context), void *context);

/* The `stack_bytes` of code whose arrays of variable length a guard has limited. */
int64_t stack_in_region(const Node *code);

/* Under -fPIC. Compilers take every definition of an inline function to do the same. */
static inline bool function_is_interposable(const Function *function) {
  return function->is_interposable && !function->is_inline;
}

/* `bytes` and the room for one object of `type`, up to UNBOUNDED_STACK. */
int64_t stack_with_object(int64_t bytes, const Type *type);

#endif
