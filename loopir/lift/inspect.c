/* Bounds for subscripts that come out of index arrays. */
#include "loopir/lift/lifter.h"

void plan_inspections(Lifter *l, Reference *const *references, int count, const Array *arrays) {
  (void)arrays;
  (void)l;
  (void)references;
  (void)count;
}
