/* Where helpers and outlined functions can stand. */
#ifndef LOOPGP_EMIT_TEXT_PLACEMENT_H
#define LOOPGP_EMIT_TEXT_PLACEMENT_H

#include "ast/ast.h"

/* A place at file scope before the function, its attributes and its comments, which is compiled under every
   setting of the macros under which the function is. */
uint32_t placement_before(const Unit *unit, const Function *function);
/* Whether all code in `later` is compiled only if the place `offset` is. */
bool placement_covers(const Unit *unit, uint32_t offset, Span later);
/* The place `offset` at file scope, or one before as many conditionals around it as it takes to cover
 * `later`. */
uint32_t placement_covering(const Unit *unit, uint32_t offset, Span later);

#endif
