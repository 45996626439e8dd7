/* A region as text, for people and tests. */
#ifndef LOOPGP_TESTS_SUPPORT_REGION_DESCRIBE_H
#define LOOPGP_TESTS_SUPPORT_REGION_DESCRIBE_H

#include "loopir/region.h"

/* One line for each parameter, loop, array, statement and condition of the guard. An access is shown as
   `read a[i][0..n - 1]`, with `may` before it unless it is certain. */
const char *region_describe(Arena *arena, const Region *region);

#endif
