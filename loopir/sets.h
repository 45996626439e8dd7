/* Domains and accesses as isl objects. Parameter k is named "pk". Results are the caller's. */
#ifndef LOOPGP_LOOPIR_SETS_H
#define LOOPGP_LOOPIR_SETS_H

#include "loopir/region.h"

#include <isl/aff.h>
#include <isl/ctx.h>
#include <isl/map.h>
#include <isl/set.h>
#include <isl/space.h>

/* A context for one thread that stays silent on errors and fails after `operations` steps of work. */
isl_ctx *sets_context_new(unsigned long operations);

/* The unnamed space of `depth` counters. */
isl_space *sets_space(isl_ctx *context, int parameter_count, int depth);
/* `a` over a set space whose first dimensions are the counters and whose first parameters are the region's.
   Borrows `space`. */
isl_aff *sets_affine(isl_space *space, const Affine *a);
/* Reads an integer expression without divisions back; false if it is not one, or does not fit. Borrows `aff`.
 */
bool sets_read_affine(isl_aff *aff, Affine *a);
isl_basic_set *sets_domain(isl_ctx *context, int parameter_count, const Domain *domain);
/* Narrows the domain to `piece`, which it takes. Returns false if that needs divisions, or does not fit. */
bool sets_add_constraints(Arena *arena, isl_basic_set *piece, Domain *domain);
/* Counters to the subscripts that the access may touch, within the statement's domain. A temporary's private
   counters come before its subscripts. */
isl_basic_map *sets_access(isl_ctx *context, const Region *region, const Statement *statement,
                           const Access *access);

#endif
