/* Where a function's helpers can stand. */
#ifndef LOOPGP_EMIT_TEXT_PLACEMENT_H
#define LOOPGP_EMIT_TEXT_PLACEMENT_H

#include "ast/ast.h"

/* A place at file scope before the function, its attributes and its comments, which is compiled under every
   setting of the macros under which the function is. */
uint32_t placement_before(const Unit *unit, const Function *function);
/* Whether all code in `later` is compiled only if the place `offset` is. */
bool placement_covers(const Unit *unit, uint32_t offset, Span later);
/* The block of helpers from an earlier run that ends just before `offset`; it does not exist if there is
 * none. */
Span placement_earlier_block(const Unit *unit, uint32_t offset);

#endif
