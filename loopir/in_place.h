/* Arrays that may be one and the same, as `out` and `in` may in `out[i] = f(in[i])`. Each element is then
   read only by the one instance that stores it, so it is as if the array that is read were a copy. */
#ifndef LOOPGP_LOOPIR_IN_PLACE_H
#define LOOPGP_LOOPIR_IN_PLACE_H

#include "loopir/region.h"

/* Sets `in_place_of` in the arrays of a region whose accesses are still those of its source. */
const Array *arrays_with_places(Arena *arena, const Region *region);
/* The written array whose base may equal that of `array`, both in the source and in this region; or NULL. */
const Array *array_in_place_of(const Region *region, const Array *array);

#endif
