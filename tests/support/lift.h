/* Regions from C text, for unit tests. */
#ifndef LOOPGP_TESTS_SUPPORT_LIFT_H
#define LOOPGP_TESTS_SUPPORT_LIFT_H

#include "loopir/lift/lift.h"

/* The first region of the text's last function, under default options; fails the test if there is none. */
const Region *lift_text(Arena *arena, const char *c_source);

#endif
