/* What may be rewritten under the user's own OpenMP directives.

   Loops inside a construct are rewritten for the one thread that runs them. The loop of a `parallel for` is
   lifted as if the directive were not there, so the directive is never taken as proof of anything. Its region
   then takes the directive along, which stays with the original. */
#ifndef LOOPGP_LOOPIR_LIFT_OPENMP_H
#define LOOPGP_LOOPIR_LIFT_OPENMP_H

#include "loopir/lift/lift.h"

/* Sets `directive` and `is_in_team` of a region that has only its roots and whereabouts. Returns false after
   filling `why`. */
bool openmp_place(Arena *arena, Region *place, Refusal *why);
/* Whether a lifted region, run serially, leaves what its directive's clauses would. */
bool openmp_clauses_hold(Arena *arena, const Region *region, Refusal *why);

#endif
