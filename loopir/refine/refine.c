#include "loopir/refine/refine.h"

#include "loopir/lift/lift.h"
#include "loopir/refine/privatize.h"
#include "loopir/refine/sizes.h"
#include "loopir/refine/updates.h"

const Region *region_refine(Arena *arena, const Region *region) {
  Draft draft = draft_of(arena, region);
  draft.region.parameters = sizes_estimate(arena, region);
  if (!region->options->no_privatize) privatize_variables(&draft);
  updates_mark(&draft);
  /* Last, since it pays only in loops that neither scalars nor updates hold back. */
  if (!region->options->no_privatize) privatize_scratch(&draft);
  return COPY(arena, Region, &draft.region);
}
