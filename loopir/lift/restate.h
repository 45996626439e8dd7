/* Conditions for an #if at a nest, under which other #ifs of the file and its headers come out as they did.
 */
#ifndef LOOPGP_LOOPIR_LIFT_RESTATE_H
#define LOOPGP_LOOPIR_LIFT_RESTATE_H

#include "ast/preprocessing.h"
#include "base/table.h"

typedef struct {
  Arena *arena;
  Stretch valid; /* the conditions must mean the same from the function's start through the nest */
  int nest;      /* its position */
  LIST(const char *) conditions;
  Table fixed, restated; /* by group */
  int depth;
} Restater;

void restate_add(Restater *restater, const char *condition);

/* Each takes a group with those around it; NULL is no group. */

/* Whether every build that compiles the nest takes the same branches. */
bool group_is_fixed(Restater *restater, const IfGroup *group);
/* Adds conditions under which it takes them. Returns false if they are not enough. */
bool restate_group(Restater *restater, const IfGroup *group);
/* The same without those around it. */
bool restate_one_group(Restater *restater, const IfGroup *group);
/* Adds what can be said of a group that holds the nest. */
void restate_enclosing(Restater *restater, const IfGroup *group);

/* Likewise for the definition that a name has at `position`, but not for the macros that this mentions. */
bool macro_is_fixed(Restater *restater, const Lexeme *name, int position);
bool restate_macro(Restater *restater, const Lexeme *name, int position);

#endif
