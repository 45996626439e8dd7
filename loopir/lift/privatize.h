/* Turns storage that is written before it is read in each iteration into temporaries. */
#ifndef LOOPGP_LOOPIR_LIFT_PRIVATIZE_H
#define LOOPGP_LOOPIR_LIFT_PRIVATIZE_H

#include "loopir/lift/region_edit.h"

/* Scalars and structs, wherever that is sound. */
void privatize_variables(RegionEdit *edit);
/* Arrays, and memory behind pointers, where that leaves a loop without carried dependences. */
void privatize_scratch(RegionEdit *edit);

/* Whether the statements may read the array other than by their accesses to it. */
bool may_be_read_unseen(const Region *region, const Array *array);
/* A quick look, before isl: one of the statements fills it again and again, and another takes values from it.
 */
bool looks_like_scratch(const Region *region, int index, Bits statements);

#endif
