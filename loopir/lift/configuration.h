/* Ties a region to the builds in which its proof holds.

   The proof rests on the text of the nest, its callees and the function around it, and on the macros and
   declarations that these name. Each #if that selects some of that becomes one of the region's conditions,
   and each macro that -D may still replace gets a pin. So no type can change unnoticed, and no value but a
   literal's. */
#ifndef LOOPGP_LOOPIR_LIFT_CONFIGURATION_H
#define LOOPGP_LOOPIR_LIFT_CONFIGURATION_H

#include "loopir/region.h"

/* Returns `region` with those conditions and pins, or NULL after filling `why`. */
Region *region_configure(Arena *arena, const Region *region, Refusal *why);
/* The conditions and the pinned macros of the statements at `span`, without lifting them, as a text that
   changes when these do. */
const char *configuration_summary(Arena *arena, const Unit *unit, const Function *function, Span span);

#endif
