/* What generated code takes from around it. Variables are matched by name, as a compiler will match them. */
#ifndef LOOPGP_EMIT_LOOPS_USES_H
#define LOOPGP_EMIT_LOOPS_USES_H

#include "ast/node.h"

typedef struct {
  const Var *variable;
  bool is_read, is_written, is_addressed;
} VariableUse;

typedef LIST(VariableUse) VariableUses;

/* The variables that `code` uses and does not declare, in the order of their first uses. */
VariableUses free_variables(Arena *arena, const Node *code);
const VariableUse *find_use(VariableUses uses, const char *name);
/* Whether a variable, a callee, or a word in text that the tree keeps whole has the name. */
bool mentions_name(const Node *code, const char *name);
/* Whether the code does more with the name than store to it, or to its elements or members. */
bool reads_name(const Node *code, const char *name);
bool declares_name(const Node *code, const char *name);

#endif
