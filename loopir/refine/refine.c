#include "loopir/refine/refine.h"

#include "loopir/flow/liveness.h"
#include "loopir/refine/sizes.h"

bool variable_is_live_after(const Function *function, const Node *const *roots, int root_count,
                            const Var *variable) {
  return flow_is_live_after(NULL, function, roots[root_count - 1], variable);
}

const Region *region_refine(Arena *arena, const Region *region) {
  Region *refined = COPY(arena, Region, region);
  refined->parameters = sizes_estimate(arena, region);
  return refined;
}
