/* The functions that a call through a pointer is likely to reach. */
#ifndef LOOPGP_PARSER_TARGETS_H
#define LOOPGP_PARSER_TARGETS_H

#include "ast/ast.h"

/* Sets the `targets` of each such call in `code`, whose nodes are still the converter's own. */
void targets_guess(Arena *arena, const Unit *unit, const Node *code);

#endif
