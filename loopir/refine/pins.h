/* Conditions for the guard that keep a rewrite right when -D changes a type. */
#ifndef LOOPGP_LOOPIR_REFINE_PINS_H
#define LOOPGP_LOOPIR_REFINE_PINS_H

#include "loopir/refine/draft.h"

/* Whether the variable is in scope where the region starts. */
bool is_declared_before(const Region *region, const Var *variable);

/* Pins the type of `expression`, a part of `code`, if it could change. Returns false if that cannot be
 * written. */
bool pin_expression_type(Draft *draft, const Node *code, const Node *expression);
/* Pins that a variable from before the region has the type that type_declare gives a copy of it. */
bool pin_variable_type(Draft *draft, const Var *variable);

#endif
