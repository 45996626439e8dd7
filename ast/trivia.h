/* Where comments and directives stand. */
#ifndef LOOPGP_AST_TRIVIA_H
#define LOOPGP_AST_TRIVIA_H

#include "ast/ast.h"

/* How many of the file's comments and directives start before `offset`. */
int trivia_before(const Unit *unit, uint32_t offset);
/* 1 for a directive that opens a group, -1 for #endif, and 0 for one between. */
int group_change(const Unit *unit, const Trivia *directive);
/* Whether each #if group that has a directive in `span` lies wholly in it. */
bool span_holds_whole_groups(const Unit *unit, Span span);

#endif
