/* Marks the accesses of updates that may run in any order. */
#ifndef LOOPGP_LOOPIR_LIFT_UPDATES_H
#define LOOPGP_LOOPIR_LIFT_UPDATES_H

#include "loopir/lift/region_edit.h"

/* A signed sum or product in a variable first moves to an unsigned copy, in which no order overflows. */
void updates_mark(RegionEdit *edit);

#endif
