/* Names for generated variables that collide with nothing in the file. */
#ifndef LOOPGP_AST_NAMES_H
#define LOOPGP_AST_NAMES_H

#include "ast/ast.h"

/* The names generated so far for one region. Start from {arena, unit}. */
typedef struct {
  Arena *arena;
  const Unit *unit;
  Table taken;
} Names;

/* Returns `wish`, or `wish` with the least numeric suffix that makes it free, and takes it. */
const char *names_fresh(Names *names, const char *wish);
/* What either takes afterwards is still free in the other. */
Names names_copy(const Names *names);
void names_take(Names *names, const char *name);

#endif
