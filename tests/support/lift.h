/* Regions from C text, for unit tests. */
#ifndef LOOPGP_TESTS_SUPPORT_LIFT_H
#define LOOPGP_TESTS_SUPPORT_LIFT_H

#include "loopir/lift/lift.h"

/* What the last function of the text lifts to, under default options. */
Lifted lift_all_text(Arena *arena, const char *c_source);
/* Its first region; fails the test if there is none. */
const Region *lift_text(Arena *arena, const char *c_source);

#endif
