/* An accumulator that each iteration clears for the next one is cleared at its start too, so that it can be
   private. */
#ifndef LOOPGP_LOOPIR_LIFT_RESETS_H
#define LOOPGP_LOOPIR_LIFT_RESETS_H

#include "loopir/lift/region_edit.h"

void repeat_resets(RegionEdit *edit);

#endif
