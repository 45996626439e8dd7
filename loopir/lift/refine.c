#include "loopir/lift/refine.h"

#include "loopir/in_place.h"
#include "loopir/lift/demands.h"
#include "loopir/lift/lift.h"
#include "loopir/lift/privatize.h"
#include "loopir/lift/resets.h"
#include "loopir/lift/sizes.h"
#include "loopir/lift/updates.h"

const Region *region_refine(Arena *arena, const Region *region) {
  RegionEdit edit = region_edit_of(arena, region);
  if (region->array_count) edit.region.arrays = arrays_with_places(arena, region);
  edit.region.parameters = sizes_estimate(arena, region);
  if (!region->options->no_privatize) repeat_resets(&edit);
  if (!region->options->no_privatize) privatize_variables(&edit);
  updates_mark(&edit);
  /* Last, since it pays only in loops that neither scalars nor updates hold back. */
  if (!region->options->no_privatize) privatize_scratch(&edit);
  demand_stack(&edit);
  demand_own_thread(&edit);
  return COPY(arena, Region, &edit.region);
}
