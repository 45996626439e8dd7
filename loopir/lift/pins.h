/* Conditions for the guard that keep a rewrite right when -D changes a type. */
#ifndef LOOPGP_LOOPIR_LIFT_PINS_H
#define LOOPGP_LOOPIR_LIFT_PINS_H

#include "loopir/lift/region_edit.h"

/* Whether the variable is in scope where the region starts. */
bool is_declared_before(const Region *region, const Var *variable);

/* A condition, valid where the region starts, that `expression` has its present type: NULL if it cannot be
   written, and empty if nothing could change the type. */
const char *type_pin(Arena *arena, const Region *region, const Node *expression);

#endif
