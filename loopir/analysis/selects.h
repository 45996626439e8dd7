/* If-conversion of one statement: its branches as straight code, which a compiler vectorizes even where it
   would not run arithmetic that the source makes conditional.

   Where a condition fails, the operations behind it get zeros as operands, and ones as divisors, so they
   raise no flag. A select then keeps the old value, bit for bit. A load or a store stays under its condition
   unless the original is certain to use that element anyway. */
#ifndef LOOPGP_LOOPIR_ANALYSIS_SELECTS_H
#define LOOPGP_LOOPIR_ANALYSIS_SELECTS_H

#include "ast/node.h"
#include "loopir/analysis/body.h"

/* Names for the new code. A select takes a condition of 0 or 1, and two values of its type. */
typedef struct {
  void *owner;
  const char *(*variable)(void *owner, const char *wish); /* distinct for distinct wishes */
  const char *(*select)(void *owner, const Type *type);
  const char *(*square_root)(void *owner, const Type *type);
} SelectNames;

typedef struct {
  const Node *code; /* NULL if there is no such form, or no need for it */
  int count;        /* of selects in it */
  Nodes pins;       /* that the guard must test for it */
} Selects;

/* `code` is the statement's body, or the action behind its test. The result shares its accesses' nodes.
   `names` may be NULL where it will not be written. */
Selects selects_of(Arena *arena, const Body *body, int statement, const Node *code, const SelectNames *names);

#endif
