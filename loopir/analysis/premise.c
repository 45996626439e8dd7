#include "loopir/analysis/premise.h"

/* The guard then shows that no store reaches it. */
static bool is_steady_load(const Region *region, const Node *load) {
  bool is_found = false;
  for (const Statement *s = region->statements; s < region->statements + region->statement_count; s++)
    for (const Access *access = s->accesses; access < s->accesses + s->access_count; access++) {
      if (!access->node || !node_equal(access->node, load)) continue;
      const Array *array = &region->arrays[access->array];
      if (array->is_temporary || array_is_written(region, access->array) || !access_is_exact(region, access))
        return false;
      is_found = true;
    }
  return is_found;
}

bool premise_may_be_scanned(const Region *region) {
  if (region->inspection_count || region->epilogue_count) return false;
  for (int p = 0; p < region->parameter_count; p++)
    if (region->parameters[p].value.evaluated_in) return false;
  for (const Array *array = region->arrays; array < region->arrays + region->array_count; array++)
    if (array->base.evaluated_in || array->kind == ARRAY_ROWS || array->kind == ARRAY_ANYWHERE) return false;
  for (int l = 0; l < region->premise->loads.count; l++)
    if (!is_steady_load(region, region->premise->loads.items[l])) return false;
  return true;
}
