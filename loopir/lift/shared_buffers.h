/* Two pointers into one buffer, such as the ends of a delay line. As two arrays they would fail the guard's
   test for overlap on every call, so they become one, and the guard confirms the distance between them. */
#ifndef LOOPGP_LOOPIR_LIFT_SHARED_BUFFERS_H
#define LOOPGP_LOOPIR_LIFT_SHARED_BUFFERS_H

#include "loopir/lift/lifter.h"

/* After a walk: learns of each pointer that was set at a distance from another, and reaches into its range.
 */
void find_shared_buffers(Lifter *l);
/* `value`, which the pointer has where the region starts, in terms of the other pointer if there is one. */
Value place_in_shared_buffer(Lifter *l, const Variable *pointer, Value value);

#endif
