/* A time loop that swaps or rotates pointers, unrolled until they are back where they started.

     for (t = 0; t < n; t++) {        for (t = 0; t < n; t++) {
       sweep(u, v);                     sweep(u, v);
       swap(&u, &v);                    t++;
     }                                  if (t < n) sweep(v, u);
                                      }
                                      for (t = 0; t < n; t++) swap(&u, &v);

   The first of the two loops changes neither the pointers nor the user's counter. */
#ifndef LOOPGP_LOOPIR_LIFT_ROTATION_H
#define LOOPGP_LOOPIR_LIFT_ROTATION_H

#include "loopir/region.h"

typedef struct {
  const Node *unrolled;
  /* Leaves the last values. It may follow `unrolled` if that is a counted loop. */
  const Node *swaps;
} Rotation;

/* Returns false unless the only root of `place` is such a loop. */
bool rotation_unroll(Arena *arena, const Region *place, Rotation *rotation);

#endif
