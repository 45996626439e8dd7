/* What a small table of integers, such as a lattice's directions, starts out with. */
#ifndef LOOPGP_PARSER_TABLES_H
#define LOOPGP_PARSER_TABLES_H

#include "ast/ast.h"

#include <clang-c/Index.h>

/* Sets the variable's `element_range`, if it is such a table and `initializer` holds only small constants. */
void note_element_range(Var *var, CXCursor initializer);

#endif
