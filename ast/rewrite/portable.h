/* A function as another file may know it: its effects, as a tree without names that only its own file has. */
#ifndef LOOPGP_AST_REWRITE_PORTABLE_H
#define LOOPGP_AST_REWRITE_PORTABLE_H

#include "ast/ast.h"

/* A copy of the function and of those that it calls, with values in place of macros and constants, and no
   places. Its `summary_symbol` changes with anything in it. Returns NULL if other files cannot call the
   function, or if its effects are not all in sight. The copy shares types and names with `unit`. */
const Function *portable_copy(Arena *arena, const Unit *unit, const Function *function);
/* Whether a declaration sees the same types as the definition, down to all that its pointers lead to. */
bool portable_fits(const Function *declared, const Function *defined);

#endif
