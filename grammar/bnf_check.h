/* What can be wrong with a grammar that is well written. */
#ifndef LOOPGP_GRAMMAR_BNF_CHECK_H
#define LOOPGP_GRAMMAR_BNF_CHECK_H

#include "grammar/bnf.h"

/* Sets the depths, the recursion and the operators of a grammar whose symbols are all defined. Returns false
   after an error: a rule never ends, or a production spells something that is no program. */
bool grammar_check(Arena *arena, const char *path, Grammar *grammar, Diagnostics *diagnostics);

#endif
